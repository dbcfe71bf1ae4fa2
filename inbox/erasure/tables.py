"""Every table of the install, as an erasure needs to know it. A test fails if one is missing."""

from typing import Any

from allauth.account.models import EmailAddress, EmailConfirmation
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session

from decisions.erasure import tables as below
from decisions.erasure.places import STRUCK, Catalogue, Place
from inbox import models
from inbox.erasure.traces import forget

_THEIR_OWN: dict[str, Any] = {"noun": "Notifications and preferences", "whose": ("person_id",), "deleted": True}

_PLACES = (
    Place(models.Notice, {"key": STRUCK, "reason": ""}, decision="decision", tenant="person__tenant", **_THEIR_OWN),
    Place(models.NotificationPreferences, {"habits": None, "phone": ""}, tenant="person__tenant", **_THEIR_OWN),
    Place(
        models.Delivery,
        {"address": "", "content": {}, "detail": "", "posted": None, "shown": ""},
        plain="medium connection stamp",
        decision="decision",
        **_THEIR_OWN,
    ),
    Place(models.Invitation, {}, tenant="person__tenant", **_THEIR_OWN),
    Place(models.LastVisit, {}, tenant="person__tenant", **_THEIR_OWN),
    Place(models.Measured, {"words": []}, plain="gate marks timings", decision="decision"),
    Place(models.RulesetDraft, {"rules": STRUCK}, noun="Draft rules"),
    Place(models.ReplayDifference, {"active": "", "draft": ""}, plain="shift", decision="decision", deleted=True),
)

CATALOGUE = Catalogue(
    places=(*below.CATALOGUE.places, *_PLACES),
    apart=(
        *below.CATALOGUE.apart,
        Session,
        # These go with the login.
        *(models.Preferences, EmailAddress, EmailConfirmation, Authenticator, SocialAccount, SocialToken),
    ),
    free=(
        *below.CATALOGUE.free,
        models.Bookmark,
        models.Handled,
        models.Replay,
        models.Tally,
        models.TallyPlace,
        SocialApp,
        Group,
        Permission,
        ContentType,
    ),
    forget=forget,
)
