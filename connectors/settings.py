"""What the settings of every kind of connection share."""

from abc import abstractmethod
from typing import ClassVar

from pydantic import BaseModel, ConfigDict


class StrictModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)


class ConnectionSettings(StrictModel):
    """One entry under `connections:` in a tenant file."""

    # Fields that are stored encrypted. Each is a SecretStr, or a mapping of names to them.
    secret_fields: ClassVar[set[str]] = set()

    kind: str

    @property
    @abstractmethod
    def host(self) -> str:
        """The name or address that the connector reaches."""
