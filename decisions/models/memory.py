"""Where facts about people have gone."""

from django.db import models

from decisions.models.decision import Decision
from org.models import Agent, Fact


class FactReader(models.Model):
    """An agent that has been given a fact."""

    pk = models.CompositePrimaryKey("fact", "agent")
    fact = models.ForeignKey(Fact, models.CASCADE, related_name="readers", db_index=False)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", db_index=False)
    at = models.DateTimeField()  # the latest time


class FactUse(models.Model):
    """A decision that rests on a fact."""

    pk = models.CompositePrimaryKey("fact", "decision")
    fact = models.ForeignKey(Fact, models.CASCADE, related_name="uses", db_index=False)
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="fact_uses")
