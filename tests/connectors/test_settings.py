from datetime import timedelta

import pytest
from pydantic import TypeAdapter, ValidationError

from connectors.durations import Duration
from connectors.registry import parse_settings

DURATION = TypeAdapter(Duration)
SHOP = {"kind": "http", "base_url": "https://shop.test"}


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("PT0S", 0), ("PT0.5S", 0.5), ("PT1H30M", 5_400), ("P1W", 604_800), ("P1M", 2_592_000), ("P3653D", 315_619_200)],
)
def test_a_duration_is_read_and_written_as_iso_8601(text, seconds):
    duration = DURATION.validate_python(text)

    assert duration == timedelta(seconds=seconds)
    assert DURATION.validate_python(DURATION.dump_python(duration, mode="json")) == duration


@pytest.mark.parametrize(
    "given", [10, 1.5, True, None, "10", "", "P", "PT", "P1DT", "-PT1S", "00:00:10", "P11Y", f"P{'9' * 30}D"]
)
def test_anything_else_is_refused_with_an_example(given):
    with pytest.raises(ValidationError, match="such as PT30S"):
        DURATION.validate_python(given)


def test_a_connection_needs_only_its_kind_and_address():
    settings = parse_settings(SHOP | {"base_url": "HTTPS://Shöp.test:443/v1/"})

    assert settings.base_url == "https://xn--shp-tna.test/v1"
    assert (settings.timeout, settings.verify_timeout) == (timedelta(seconds=10), timedelta(seconds=60))


@pytest.mark.parametrize(
    ("place", "given"),
    [
        ("base_url", "ftp://shop.test"),
        ("base_url", "shop.test"),
        ("base_url", "https:///hunter2"),
        ("base_url", "https://me:hunter2@shop.test"),
        ("base_url", "https://shop.test?key=hunter2"),
        ("base_url", "https://shop.test/#hunter2"),
        ("base_url", "https://shop.test:hunter2"),
        ("base_url", "https://shop.test:0"),
        ("base_url", "https://shop.test/\nhunter2"),
        ("headers", "Authorization: hunter2"),
        ("headers", {"Authorization: hunter2": None}),
        ("headers", {"X-Key": "hunter2\r\nX: 1"}),
        ("headers", {"X-Key": "hunter2é"}),
        ("headers", {"X-Key": ["hunter2"]}),
        ("headers", {"X-Key": ""}),
        ("headers", {"X-Key": "hunter2", "x-key": "hunter2"}),
        ("headers", {"Content-Length": "hunter2"}),
        ("headers", {"HOST": "hunter2"}),
        ("timeout", "PT0S"),
        ("timeout", "PT6M"),
        ("idempotency", {"header": "Transfer-Encoding", "lasts": "P1D"}),
        ("idempotency", {"header": "Content-Type", "lasts": "P1D"}),
        ("idempotency", {"header": "X-Once", "lasts": "PT0S"}),
        ("idempotency", {"header": "X-Once"}),
        ("token", "hunter2"),
    ],
)
def test_a_mistake_is_placed_and_never_quoted(place, given):
    with pytest.raises(ValidationError) as raised:
        parse_settings(SHOP | {"headers": {"X-Key": "hunter2"}, place: given})

    assert [error["loc"][0] for error in raised.value.errors()] == [place]
    assert "hunter2" not in f"{raised.value} {raised.value.errors()}"


def test_a_header_may_not_take_the_effect_keys_place():
    entry = SHOP | {"headers": {"x-once": "1"}, "idempotency": {"header": "X-Once", "lasts": "P1D"}}

    with pytest.raises(ValidationError, match="X-Once header carries the effect key"):
        parse_settings(entry)


@pytest.mark.parametrize("entry", [{}, {"kind": "pigeon"}, {"kind": []}, "http"])
def test_an_unknown_kind_lists_the_known_ones(entry):
    with pytest.raises(ValueError, match=r"one of: .*http"):
        parse_settings(entry)
