"""Small changes to a sound document, which reach further into a parser than noise does."""

from copy import deepcopy

from hypothesis import strategies as st

ODD_TEXTS = [
    *(
        "",
        " ",
        "\n",
        "é",
        "²",
        "\u202e",
        "😀",
        "x" * 300,
        "*",
        "[",
        "{",
        "}",
        "{}",
        "/",
        "/{",
        "/{}",
        "/{1/0}",
        "/%",
        "a:/",
    ),
    *("${", "${X}", "(", '"', "1", "-1", "1e999", "null", "params", "params.x[", "now", "a@b", "../..", "x:/y", "//x"),
    *("PT0S", "P9999999999D", "PT1.5S", "0001-01-01", "9999-12-31", "25:00", "* * 31 2 *", "*/0 * * * *", "Etc", "XXX"),
    *("http://", "http://[", "https://a:b", "https://a.test:99999", "https://é.test", "https://" + "a" * 70 + ".test"),
]
SCALARS = st.sampled_from([None, True, False, 0, 1, -1, 0.5, 1e308, 2**31, 2**53 - 1, *ODD_TEXTS])
VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.sampled_from(ODD_TEXTS), SCALARS, max_size=2)


def places_in(value, place=()):
    for step, part in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*place, step)
        yield from places_in(part, (*place, step))


def at(value, place):
    for step in place:
        value = value[step]
    return value


@st.composite
def changed(draw, document):
    """With one value replaced, dropped, renamed or copied from elsewhere."""
    document, places = deepcopy(document), st.sampled_from(list(places_in(document)))
    *above, step = draw(places)
    holder = at(document, above)
    match draw(st.sampled_from(["replace", "replace", "replace", "copy", "drop", "rename"])):
        case "replace":
            holder[step] = draw(VALUES)
        case "copy":
            holder[step] = deepcopy(at(document, draw(places)))
        case "rename" if isinstance(holder, dict):
            holder[draw(st.sampled_from(ODD_TEXTS))] = holder.pop(step)
        case _:
            del holder[step]
    return document


@st.composite
def spliced(draw, data, pieces):
    """With up to three short runs of bytes replaced."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.sampled_from(range(len(data) + 1)))
        piece = draw(st.sampled_from(pieces) | st.binary(max_size=3))
        data = data[:start] + piece + data[start + draw(st.sampled_from([0, 1, 1, 4, 40])) :]
    return data
