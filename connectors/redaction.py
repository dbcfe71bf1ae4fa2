"""Takes a connection's secrets out of what its provider sends back."""

import re
from collections.abc import Iterable
from urllib.parse import quote

REDACTED = "[redacted]"


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._forms = {form for secret in secrets if secret for form in (secret, quote(secret, safe=""))}
        longest_first = sorted(self._forms, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)))

    def text(self, text: str) -> str:
        return self._pattern.sub(REDACTED, text) if self._forms else text

    def number(self, number: int) -> int | str:
        return REDACTED if str(number) in self._forms else number
