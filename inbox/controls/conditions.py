"""The two conditions that a form can write without CEL, and how to read them back."""

import json
import re
from typing import NamedTuple

from policy.expressions import STRING_LITERAL

_CLAUSE = re.compile(r'(?:amount <= (?P<most>[0-9]{1,16})|agent == "(?P<agent>[\w.:-]+)")(?: && |\Z)')


class Condition(NamedTuple):
    agent: str = ""
    most: int | None = None  # minor units
    rest: str = ""  # CEL

    def source(self) -> str | None:
        clauses = [f"agent == {json.dumps(self.agent, ensure_ascii=False)}"] if self.agent else []
        if self.most is not None:
            clauses.append(f"amount <= {self.most}")
        if self.rest:
            clauses.append(f"({self.rest})" if clauses and _has_alternatives(self.rest) else self.rest)
        return " && ".join(clauses) or None


def read(source: str | None) -> Condition:
    """Lifts out only clauses that bind the whole condition, so that words never promise more than it does."""
    found = Condition(rest=source or "")
    if _has_alternatives(found.rest):
        return found
    while clause := _CLAUSE.match(found.rest):
        if clause["agent"] and not found.agent:
            found = found._replace(agent=clause["agent"])
        elif clause["most"] and found.most is None:
            found = found._replace(most=int(clause["most"]))
        else:
            break
        found = found._replace(rest=found.rest[clause.end() :])
    return found


def _has_alternatives(source: str) -> bool:
    """Whether `||` or `?` stands outside all brackets. Where a comment or an odd string could hide one, yes."""
    if re.search(r"""//|\\|"{3}|'{3}""", source):
        return True
    depth = 0
    for character in STRING_LITERAL.sub("", source):
        depth += (character in "([{") - (character in ")]}")
        if character in "|?" and depth == 0:
            return True
    return False
