"""Checks the chain against its signed heads, and against those kept elsewhere, as it passes each."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta

from .format import timestamp
from .lines import Damaged, Lines, Uncheckable
from .signing import CHECKPOINT, EXPORT, HANDOVER, PERIOD, START, Head, Statement, key_id, read_statement
from .trust import Trust

MOST_HANDOVERS = 100
# A checkpoint may be signed while an export is starting, and on a machine with another clock.
_CLOCKS_DIFFER_BY = timedelta(minutes=1)


class Signatures:
    def __init__(
        self, lines: Lines, trusted: set[bytes] | None, kept: Collection[Statement], *, accepts_restores: bool = False
    ) -> None:
        self.signers: set[str] = set()
        self.start = START
        self.is_period = False
        self._chain_length: int | None = None
        self.last_kept: int | None = None  # the last receipt that a kept checkpoint has matched
        self._lines, self._trust, self._kept = lines, Trust(trusted), kept
        self.restores: list[int] = []  # the receipts that say that the install was restored from a backup
        self.set_aside = 0  # kept checkpoints, of the history that those lost
        self._accepts_restores = accepts_restores
        self._vouched = -1  # the last receipt that a checkpoint has matched
        self._kept_at: dict[int, list[Statement]] = defaultdict(list)
        self._handovers: list[Statement] = []
        with lines.blaming(1):
            self._read_opening()
        self._require_sound()

    def _read_opening(self) -> None:
        self.next = self._statement()
        self.tenant_id = self.next.tenant_id
        for each in self._kept:
            if each.tenant_id != self.tenant_id:
                raise Damaged(f"It is of tenant {self.tenant_id}, and a kept checkpoint of {each.tenant_id}.")
            self._kept_at[each.head.seq].append(each)
            if each.kind == HANDOVER:
                self._trust.learn(each, is_in_export=False)
        while self.next.kind == HANDOVER:
            if self.next.tenant_id != self.tenant_id or len(self._handovers) == MOST_HANDOVERS:
                raise ValueError("a handover is of another tenant, or one too many")
            self._trust.learn(self.next, is_in_export=True)
            self._handovers.append(self.next)
            self._lines.advance()
            self.next = self._statement()
        if self.next.kind == PERIOD:
            self._trust.require(self.next)
            self.start, self.is_period, self._chain_length = self.next.head, True, self.next.chain_length
            self._lines.advance()
            self.next = self._statement()
            if self.start != START and (self.next.kind, self.next.head) != (CHECKPOINT, self.start):
                raise ValueError("the period does not start at a checkpoint")

    def check(self, head: Head) -> Statement | None:
        """Returns the closing statement when `head` is where the export ends."""
        while self.next.head.seq <= head.seq:
            if (self.next.tenant_id, self.next.head) != (self.tenant_id, head):
                reason = f"the chain from there to receipt {head.seq} is not the one that was signed"
                raise self._lines.damaged(min(self._first_unvouched, head.seq), reason)
            if self.next.kind == EXPORT:
                break
            self._vouched = head.seq
            self._lines.advance()
            with self._lines.blaming(self._first_unvouched):
                self.next = self._statement()
            self._require_sound()
        self._compare_with_kept(head)
        return self.next if self.next.kind == EXPORT and self.next.head == head else None

    def meet_restore(self, seq: int, sealed_at: object) -> None:
        """Whoever rewrote history could claim a restore too, so it excuses nothing unless the user says so."""
        self.restores.append(seq)
        lost = [each for each in self._kept if each.head.seq >= seq and each.signed_at < str(sealed_at)]
        if lost and not self._accepts_restores:
            raise Damaged(
                f"Receipt {seq} says that the install was restored from a backup at {sealed_at}. A kept checkpoint"
                f" shows that the chain had reached receipt {max(each.head.seq for each in lost)} before that, so"
                " history was lost. If you know of that restore, give --accept-restores to check the rest."
            )
        self.set_aside += len(lost)
        self._kept = [each for each in self._kept if each not in lost]
        for each in lost:
            self._kept_at[each.head.seq].remove(each)

    def finish(self, end: Statement) -> None:
        """A kept checkpoint that lies past the end is either newer than the export, or proof of what was cut off."""
        signed_before = [*self._handovers, *(each for each in self._kept if _is_older(each, end))]
        furthest = max((each.head.seq for each in signed_before), default=0)
        length = self._chain_length if self.is_period else end.head.seq
        if length is not None and furthest > length:
            raise Damaged(f"Receipt {length + 1} is missing, though receipt {furthest} was signed before the export.")
        later = min((each.head.seq for each in self._kept if each.head.seq > end.head.seq), default=None)
        if later is not None and self.last_kept != end.head.seq:
            # Those receipts could have been rewritten, and the chain padded to its old length.
            raise Uncheckable(
                f"Receipts {(self.last_kept or self.start.seq) + 1:,} to {end.head.seq:,} could not be checked: the"
                f" kept checkpoint that vouches for them is of receipt {later:,}, which this export does not reach."
                f" Export again through receipt {later}, on /audit or with `sayso export --through {later}`."
            )
        if (self._kept or self.set_aside) and self.last_kept is None:
            raise Uncheckable(
                f"No kept checkpoint is of receipts {self.start.seq + 1:,} to {end.head.seq:,}, which this export"
                " holds, so nothing was compared. Give one from that span, or export a longer period."
            )

    @property
    def _first_unvouched(self) -> int:
        return max(self._vouched, self.start.seq) + 1

    def _compare_with_kept(self, head: Head) -> None:
        for each in self._handovers:
            if each.head.seq == head.seq and each.head != head:
                raise Damaged(f"The chain up to receipt {head.seq} is not the one that its key was handed over at.")
        for each in self._kept_at.get(head.seq, ()):
            if each.head != head:
                raise Damaged(
                    f"Receipt {(self.last_kept or 0) + 1} can't be trusted: the chain from there to receipt"
                    f" {head.seq} is not the one in the kept checkpoint of {each.signed_at}. History was rewritten."
                )
            if head != self.start:  # one at the start vouches for nothing in the export
                self.last_kept = head.seq

    def _statement(self) -> Statement:
        if not self._lines.current:
            raise ValueError("the signature that closes the export is missing")
        return read_statement(self._lines.text())

    @property
    def furthest_kept(self) -> int:
        return max((each.head.seq for each in self._kept), default=0)

    def _require_sound(self) -> None:
        with self._lines.blaming(self._first_unvouched):
            earliest = max(self._vouched + (self.next.kind == CHECKPOINT), 0)
            if self.next.kind not in (CHECKPOINT, EXPORT) or self.next.head.seq < earliest:
                raise ValueError("a checkpoint is repeated or out of order")
            self._trust.require(self.next)
        self.signers.add(key_id(self.next.public_key))


def _is_older(kept: Statement, end: Statement) -> bool:
    try:
        return kept.signed_at < timestamp(datetime.fromisoformat(end.signed_at) - _CLOCKS_DIFFER_BY)
    except (ValueError, OverflowError):
        return True
