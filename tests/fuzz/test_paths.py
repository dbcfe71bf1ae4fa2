import re
from urllib.parse import unquote

from hypothesis import example, given
from hypothesis import strategies as st

from policy.expressions import ExpressionError, scope
from policy.paths import LONGEST_PATH, path_template
from tests.fuzz.damage import VALUES
from tests.fuzz.runs import quick_and_thorough

PIECES = [
    *"/{}?&=#%:.\\'\" \né",
    "{params.a}",
    "{key}",
    "other:",
    "..",
    "%2e",
    '{"}"}',
    "{ {1: 2}[1] }",
    "{1/0}",
    "orders",
]
TEXTS = st.text(st.sampled_from("./?#%&=\\ 2eE{}") | st.characters(codec="utf-8", exclude_characters="\0"), max_size=6)
FIT_FOR_A_REQUEST_LINE = re.compile(r"/[!$-\[\]_a-z~]*")


@quick_and_thorough(200, 20_000)
def test_any_template_gives_a_path_that_can_be_sent_or_says_why_not(effort):
    @effort
    @given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), VALUES | TEXTS)
    def check(rest, value):
        try:
            path = path_template(f"/{rest}").render(scope(params={"a": value}, key="k"))
        except ExpressionError as error:
            assert str(error)
        else:
            assert FIT_FOR_A_REQUEST_LINE.fullmatch(path) and len(path) <= LONGEST_PATH

    check()


@quick_and_thorough(150, 20_000)
def test_values_read_back_from_their_own_segments_and_never_climb_out(effort):
    around = st.sampled_from(["", "", "v", ".", "%2e", "%2E", "%", "%2"])

    @effort
    @given(st.lists(st.tuples(around, TEXTS, around), min_size=1, max_size=3))
    @example([("%2e", ".", "")])
    @example([("%", "2F", "")])
    def check(segments):
        source = "".join(f"/{left}{{params.v[{place}]}}{right}" for place, (left, _, right) in enumerate(segments))
        values = [value for _, value, _ in segments]
        meant = [unquote(left) + value + unquote(right) for left, value, right in segments]
        try:
            path = path_template(source).render(scope(params={"v": values}))
        except ExpressionError:
            assert {"", ".", ".."} & set(meant)
        else:
            assert [unquote(segment) for segment in path.split("/")[1:]] == meant
            assert not {"", ".", ".."} & set(meant)

    check()
