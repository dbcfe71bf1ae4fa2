"""Whoever adds a table, or a column of text, has to say what an erasure does with it."""

from django.apps import apps
from django.contrib.postgres.fields import ArrayField
from django.db import models

from inbox.erasure.tables import CATALOGUE
from receipts.columns import ExactJSONField

TEXTUAL = (models.CharField, models.TextField, models.JSONField, models.BinaryField, ExactJSONField)


def holds_text(field):
    field = field.base_field if isinstance(field, ArrayField) else field
    return isinstance(field, TEXTUAL) and not field.choices


def test_every_model_is_covered_or_declared_free_of_personal_values():
    declared = [*(place.model for place in CATALOGUE.places), *CATALOGUE.apart, *CATALOGUE.free]
    labels = sorted(model._meta.label for model in declared)
    assert labels == sorted(model._meta.label for model in apps.get_models()), "see decisions/erasure/tables.py"


def test_every_text_column_of_a_covered_model_is_erased_or_declared_plain():
    undeclared = [
        f"{place.model._meta.label}.{field.name}"
        for place in CATALOGUE.places
        for field in place.model._meta.concrete_fields
        if holds_text(field) and field.name not in (*place.blanks, *place.plain.split())
    ]
    assert undeclared == []
    assert [place.model for place in CATALOGUE.places if not (place.decision or place.run or place.noun)] == []
