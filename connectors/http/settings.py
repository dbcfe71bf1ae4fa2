"""The settings of an `http` connection. No message here quotes a value, since it may be a secret."""

import re
from datetime import timedelta
from typing import Annotated, ClassVar, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, AnyHttpUrl, Field, SecretStr, field_validator, model_validator
from pydantic_core import PydanticCustomError

from connectors.durations import Duration
from connectors.settings import ConnectionSettings, StrictModel

TOKEN = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
HEADER_VALUE = re.compile(r"[!-~]([ -~]*[!-~])?")

_SET_BY_THE_CONNECTOR = {
    "accept-encoding",
    "connection",
    "content-encoding",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
}


def _mistake(message: str) -> PydanticCustomError:
    return PydanticCustomError("connection", message)


def _header_name(name: object) -> str:
    if not isinstance(name, str) or not TOKEN.fullmatch(name):
        raise _mistake("A header's name is letters, digits and hyphens, such as X-Api-Key")
    if name.lower() in _SET_BY_THE_CONNECTOR:
        raise _mistake(f"The {name} header frames the request, so it can't be set")
    return name


def _base_url(given: str) -> str:
    if not re.fullmatch(r"(?i)https?://[^/\s\\][^\s\\]*", given):
        raise _mistake("Give an address that starts with https:// or http://, with no spaces in it")
    if "?" in given or "#" in given:
        raise _mistake("Leave out the query and the fragment: paths are appended to this address")
    if "@" in given.split("/")[2]:
        raise _mistake("Leave the user name and password out of the address, and put them in headers")
    try:
        # This also spells the host one way: in punycode, and 0x7f.1 as 127.0.0.1.
        url = AnyHttpUrl(given)
    except ValueError:
        raise _mistake("The address has no valid host and port") from None
    if url.port == 0:
        raise _mistake("The address has no valid host and port")
    return str(url).rstrip("/")


class Idempotency(StrictModel):
    header: Annotated[str, AfterValidator(_header_name)]
    lasts: Duration

    @field_validator("header")
    @classmethod
    def _has_no_other_use(cls, header: str) -> str:
        if header.lower() in {"accept", "content-type", "user-agent"}:
            raise _mistake(f"The {header} header can't carry the effect key")
        return header

    @field_validator("lasts")
    @classmethod
    def _lasts_a_while(cls, lasts: timedelta) -> timedelta:
        if not lasts:
            raise _mistake("Say how long the provider remembers a key, or leave idempotency out")
        return lasts


class HttpSettings(ConnectionSettings):
    secret_fields: ClassVar[set[str]] = {"headers"}

    kind: Literal["http"]
    base_url: Annotated[str, AfterValidator(_base_url)]
    headers: dict[str, SecretStr] = Field(default_factory=dict)
    timeout: Duration = timedelta(seconds=10)
    verify_timeout: Duration = timedelta(seconds=60)
    idempotency: Idempotency | None = None

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    # Before pydantic's own checks, whose errors would quote a name such as "Authorization: Bearer …".
    @field_validator("headers", mode="before")
    @classmethod
    def _can_be_sent(cls, headers: object) -> object:
        if not isinstance(headers, dict):
            raise _mistake("Give headers as a mapping of names to values")
        for name, given in headers.items():
            _header_name(name)
            value = given.get_secret_value() if isinstance(given, SecretStr) else given
            if not isinstance(value, str) or not HEADER_VALUE.fullmatch(value):
                raise _mistake(f"The value of {name} must be text: one line of ASCII, with no space at either end")
        if len({name.lower() for name in headers}) < len(headers):
            raise _mistake("Two headers have the same name, apart from case")
        return headers

    @field_validator("timeout")
    @classmethod
    def _is_bounded(cls, timeout: timedelta) -> timedelta:
        if not timedelta(milliseconds=100) <= timeout <= timedelta(minutes=5):
            raise _mistake("Give a timeout from PT0.1S to PT5M")
        return timeout

    @model_validator(mode="after")
    def _leaves_the_key_its_header(self) -> Self:
        if self.idempotency and self.idempotency.header.lower() in map(str.lower, self.headers):
            raise _mistake(f"The {self.idempotency.header} header carries the effect key: take it out of headers")
        return self
