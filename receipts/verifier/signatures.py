"""Checks the chain against its signed heads, as it passes each."""

from receipts.signing import EXPORT, Head, Statement, key_id, read_statement
from receipts.verifier.lines import Lines


class Signatures:
    def __init__(self, lines: Lines, trusted: set[bytes] | None) -> None:
        self.signers: set[str] = set()
        self._lines = lines
        self._trusted = trusted
        self._vouched = 0  # the last receipt that a checkpoint has matched
        self.next = self._read()
        self.tenant_id = self.next.tenant_id

    def check(self, head: Head) -> Statement | None:
        """Returns the closing statement when `head` is where the export ends."""
        while self.next.head.seq <= head.seq:
            if (self.next.tenant_id, self.next.head) != (self.tenant_id, head):
                reason = f"the chain from there to receipt {head.seq} is not the one that was signed"
                raise self._lines.damaged(min(self._vouched + 1, head.seq), reason)
            if self.next.kind == EXPORT:
                return self.next
            self._vouched = head.seq
            self._lines.advance()
            self.next = self._read()
        return None

    def _read(self) -> Statement:
        with self._lines.blaming(self._vouched + 1):
            if not self._lines.current:
                raise ValueError("the signature that closes the export is missing")
            statement = read_statement(self._lines.text())
            signer = key_id(statement.public_key)
            if self._trusted is not None and statement.public_key not in self._trusted:
                raise ValueError(f"it is signed by key {signer}, which is not the trusted key")
            earliest = self._vouched if statement.kind == EXPORT else self._vouched + 1
            if statement.head.seq < earliest:
                raise ValueError("a checkpoint is repeated or out of order")
        self.signers.add(signer)
        return statement
