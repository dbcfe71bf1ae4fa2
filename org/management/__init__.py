"""`migrate` imports this package before it starts."""

from django.db.models.signals import pre_migrate

from org.migrating import quicken

pre_migrate.connect(quicken)
