"""Pydantic AI's model for each API. Only the SDK that a connection needs is imported."""

import httpx2
from pydantic_ai.models import Model

from connectors.model.settings import ModelSettings

# With no key, an SDK would look for one on this machine. The transport sends the connection's own in its place.
_STAND_IN = "unused"


def model_for(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    return _anthropic(settings, http) if settings.api == "anthropic" else _openai(settings, http)


def _anthropic(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(api_key=_STAND_IN, base_url=settings.base_url, http_client=http, max_retries=0)
    return AnthropicModel(settings.model, provider=AnthropicProvider(anthropic_client=client))


def _openai(settings: ModelSettings, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    client = AsyncOpenAI(api_key=_STAND_IN, base_url=settings.base_url, http_client=http, max_retries=0)
    # Other servers know the older `max_tokens` best, and one that ignored the limit would not stop.
    elsewhere = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False, supports_json_schema_output=True)
    provider = (
        OpenAIProvider(openai_client=client)
        if settings.host == "api.openai.com"
        else OpenAICompatibleProvider("compatible", openai_client=client, profile=elsewhere)
    )
    if settings.api == "openai-responses":
        unstored = OpenAIResponsesModelSettings(openai_store=False)
        return OpenAIResponsesModel(settings.model, provider=provider, settings=unstored)
    return OpenAIChatModel(settings.model, provider=provider)
