from django.db import models

from org.models import Login, Person


class Preferences(models.Model):
    """How someone likes their pages, in every tenant. No tenant file holds these, so none conflicts with them."""

    class Theme(models.TextChoices):
        DEVICE = "device"
        LIGHT = "light"
        DARK = "dark"

    login = models.OneToOneField(Login, models.CASCADE, primary_key=True, related_name="preferences")
    timezone = models.CharField(max_length=64, blank=True)  # blank: what the tenant says
    theme = models.CharField(max_length=8, choices=Theme, default=Theme.DEVICE)
    shortcuts = models.BooleanField(default=True)

    @classmethod
    def of(cls, login: Login) -> "Preferences":
        """The defaults, unsaved, for someone who has chosen nothing."""
        return getattr(login, "preferences", None) or cls(login=login)


class LastVisit(models.Model):
    """When someone last opened /me, so that it can say what is new."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField()
