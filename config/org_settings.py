"""For a command that touches only `org`, and so need not wait for the other apps to load."""

from config.settings import *  # noqa: F403

INSTALLED_APPS = ["org", "django.contrib.auth", "django.contrib.contenttypes", "pgtrigger"]
