import sys

from config import helpers


def test_a_lasting_backlog_starts_helpers_which_go_once_it_has_long_passed(tmp_path, monkeypatch):
    heard = tmp_path / "heard"
    note_each_byte = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read() + '|')"
    hands = helpers.Helpers([sys.executable, "-IS", "-c", note_each_byte, str(heard)], 2)

    for _ in range(helpers.FULL_BATCHES - 1):
        hands.after_pick(True)
    hands.after_pick(False)
    assert not hands._processes

    hands.after_pick(True)
    hands.after_pick(False)
    hands.after_pick(True)
    started = list(hands._processes)
    monkeypatch.setattr(helpers, "KEPT_FOR_S", 0)
    hands.after_pick(False)

    assert [each.wait(30) for each in started] == [0, 0]
    assert heard.read_text() == "..|..|"
