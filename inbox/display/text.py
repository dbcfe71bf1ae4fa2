"""Text that Sayso did not write."""

import re
from collections.abc import Sequence

# Controls, format characters, and the letters and selectors that draw nothing. Any of them can make two
# different values look the same, or make one read backwards.
_UNSEEN = (
    "\0-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u115f\u1160\u17b4\u17b5"
    "\u180b-\u180f\u200b-\u200f\u2028-\u202e\u2060-\u206f\u2800\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0"
    "\ufff0-\ufffb\U000110bd\U000110cd\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff"
)
_RUN = re.compile(rf"([{_UNSEEN}])\1*+")
MARKER = re.compile(r"(?:⟨U\+[0-9A-F]{4,5}(?: ×\d+)?⟩)+")


def revealed(text: str) -> str:
    """The text with each invisible or direction-changing character spelt out, as in ⟨U+202E⟩."""
    return _RUN.sub(_marker, text.replace("\r\n", "\n"))


def _marker(run: re.Match[str]) -> str:
    times = f" ×{len(run[0])}" if len(run[0]) > 1 else ""
    return f"⟨U+{ord(run[1]):04X}{times}⟩"


def humanized(name: str) -> str:
    """`order_id` and `orderId` both read "Order ID"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", name).lower().split()
    phrase = " ".join(word.upper() if word in ("id", "url", "sku") else word for word in words)
    return phrase[:1].upper() + phrase[1:] or name


def listed(names: Sequence[str], last_joint: str = "and", most: int = 4) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return f" {last_joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
