"""The settings of a `webhook` connection."""

from datetime import timedelta
from typing import ClassVar, Literal

from pydantic import ConfigDict, Field

from connectors.settings import ConnectionSettings, Timeout, WebAddress
from connectors.standard_webhooks import SigningSecret


class WebhookSettings(ConnectionSettings):
    model_config = ConfigDict(title="Webhook")
    secret_fields: ClassVar[set[str]] = {"secret", "old_secret"}
    address_field: ClassVar[str] = "url"

    kind: Literal["webhook"]
    url: WebAddress = Field(examples=["https://ops.example.com/hooks/sayso"])
    secret: SigningSecret = Field(
        title="Signing secret",
        description="`whsec_` and the output of `openssl rand -base64 32`. The receiver needs it too.",
    )
    old_secret: SigningSecret | None = Field(
        None, title="Old secret", description="While the receiver changes over, events are signed with this one too."
    )
    timeout: Timeout = timedelta(seconds=15)
