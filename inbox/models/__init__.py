from inbox.models.drafts import Replay, ReplayDifference, RulesetDraft
from inbox.models.insights import Measured, Tally, TallyPlace
from inbox.models.invitations import Invitation
from inbox.models.notifications import Bookmark, Delivery, Handled, Notice, NotificationPreferences
from inbox.models.preferences import LastVisit, Preferences

__all__ = [
    "Bookmark",
    "Delivery",
    "Handled",
    "Invitation",
    "LastVisit",
    "Measured",
    "Notice",
    "NotificationPreferences",
    "Preferences",
    "Replay",
    "ReplayDifference",
    "RulesetDraft",
    "Tally",
    "TallyPlace",
]
