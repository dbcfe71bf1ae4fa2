"""Why a request about a decision changed nothing. Each message is fit to show to whoever asked."""

from datetime import timedelta
from uuid import UUID


class Refusal(Exception):
    status = 400


class NotAllowed(Refusal):
    status = 403


class TooLate(Refusal):
    status = 409


class Changed(TooLate):
    """The digest is not the one that the person saw."""


class AlreadyAnswered(TooLate):
    """The same person gave the same answer before, as with a double tap."""


class Erased(TooLate):
    def __init__(self, decision_id: UUID) -> None:
        super().__init__("The details of this decision were erased, so nothing more can be done with it.")
        self.decision_id = decision_id


class KeyReused(Refusal):
    status = 422


class Unavailable(Refusal):
    status = 503


class SignInAgain(NotAllowed):
    """The amount calls for a browser in which the person has just proved who they are."""


class Overloaded(Refusal):
    status = 429

    def __init__(self, message: str, retry_after: timedelta) -> None:
        super().__init__(message)
        self.retry_after_s = int(retry_after.total_seconds())
