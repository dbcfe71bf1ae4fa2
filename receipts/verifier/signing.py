"""Signed statements about a chain's head. Each is one line of `checkpoints.jsonl`."""

import re
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any
from uuid import UUID

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from .canonical import canonical
from .format import FORMAT, GENESIS, parse, timestamp

HANDOVER = "handover"
PERIOD = "period"
CHECKPOINT = "checkpoint"
EXPORT = "export"

# Signed ahead of each statement, so that nothing else signed with the key can pass for one.
_CONTEXT = b"sayso-receipts-1\n"


@dataclass(frozen=True)
class Head:
    seq: int
    hash: str


START = Head(0, GENESIS)


@dataclass(frozen=True)
class Statement:
    kind: str
    tenant_id: str
    head: Head
    signed_at: str
    public_key: bytes
    files: object  # an export's only: the SHA-256 of each file
    next_key: bytes = b""  # a handover's only
    chain_length: int | None = None  # a period's only: of the whole chain, when it was exported


@dataclass(frozen=True)
class Keyring:
    """An install's keys, newest first. Of an older one, the public half may be all that is left."""

    private: list[Ed25519PrivateKey]
    public: set[bytes]


def keyring(pems: str) -> Keyring:
    newest, *older = re.findall("-----BEGIN .*?-----END [A-Z ]+-----", pems, re.DOTALL) or [""]
    halves = [pem for pem in older if pem.startswith("-----BEGIN PUBLIC")]
    private = [private_key(pem) for pem in (newest, *older) if pem not in halves]
    return Keyring(private, {*map(public_half, private), *(public_key(pem.encode()) for pem in halves)})


def public_half(key: Ed25519PrivateKey) -> bytes:
    return key.public_key().public_bytes_raw()


def private_key(pem: str) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(pem.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise ValueError("The signing key is not an Ed25519 private key in PEM form.")
    return key


def public_key(pem: bytes) -> bytes:
    try:
        key = serialization.load_pem_public_key(pem)
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise ValueError("It is not an Ed25519 public key in PEM form.")
    return key.public_bytes_raw()


def public_pem(key: Ed25519PrivateKey) -> str:
    encoding, form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_key().public_bytes(encoding, form).decode()


def key_id(public: bytes) -> str:
    return sha256(public).hexdigest()[:16]


def sign(key: Ed25519PrivateKey, kind: str, tenant_id: UUID, head: Head, now: datetime, **more: Any) -> str:
    public = public_half(key)
    fields = {
        "format": FORMAT,
        "kind": kind,
        "tenant_id": str(tenant_id),
        "seq": head.seq,
        "hash": head.hash,
        "signed_at": timestamp(now),
        "key_id": key_id(public),
        "public_key": public.hex(),
        **more,
    }
    return canonical(fields | {"signature": key.sign(_CONTEXT + canonical(fields)).hex()}).decode()


def read_statement(text: str) -> Statement:
    """Raises ValueError unless the key that it names signed it. Trusting that key is the caller's choice."""
    fields = parse(text)
    match fields:
        case {
            "format": 1,
            "kind": "handover" | "period" | "checkpoint" | "export" as kind,
            "tenant_id": str(tenant_id),
            "seq": int(seq),
            "hash": str(hash_),
            "signed_at": str(signed_at),
            "key_id": str(named_key),
            "public_key": str(public_hex),
            "signature": str(signature_hex),
        } if canonical(fields).decode() == text:
            public, signature = _unhex(public_hex), _unhex(signature_hex)
        case _:
            raise ValueError("the checkpoint is not in the form that was signed")

    del fields["signature"]
    try:
        Ed25519PublicKey.from_public_bytes(public).verify(signature, _CONTEXT + canonical(fields))
    except InvalidSignature:
        raise ValueError("the checkpoint does not match its signature") from None
    if named_key != key_id(public):
        raise ValueError("the checkpoint names the wrong key id")
    next_key = _unhex(str(fields.get("next_key"))) if kind == HANDOVER else b""
    if not isinstance(length := fields.get("chain_length"), int | None):
        raise ValueError("the length of the chain is not a whole number")
    return Statement(kind, tenant_id, Head(seq, hash_), signed_at, public, fields.get("files"), next_key, length)


def _unhex(text: str) -> bytes:
    if not re.fullmatch("([0-9a-f]{2})+", text):  # `fromhex` alone would take capitals and spaces
        raise ValueError("the checkpoint's key or signature is not lower-case hex")
    return bytes.fromhex(text)
