"""Each pack as a whole, and the management pack against the specification's table of compensating actions."""

import inspect
from contextlib import ExitStack
from fnmatch import filter as matching
from importlib import import_module
from pathlib import Path

import pytest

from connectors.fakes.fake import Fake
from policy.actions import Action
from policy.packs import loading, planning
from policy.packs.binding import Binding, bind
from policy.packs.entries import entries_of
from policy.tenant_file import checks, reading
from tests.support.tenant_file import tenant_file

UNDO_AFTER, HOLD_BEFORE = "undo after", "hold before"
# Actions, compensator, reversibility, and what a window means.
TABLE = [
    ("plan.rebalance goal.set.* growth_plan.update capacity.assign", "orgmodel.restore_version", 0.0, UNDO_AFTER),
    ("brief.send checkin.ask chase.internal", "message.retract", 0.3, UNDO_AFTER),
    ("feedback.concern feedback.praise", "message.retract*", 0.3, UNDO_AFTER),
    ("shift.swap", "shift.swap_back", 0.3, UNDO_AFTER),
    ("shift.callout.fill", "shift.unassign", 0.3, UNDO_AFTER),
    ("meeting.book", "meeting.cancel", 0.3, UNDO_AFTER),
    ("pto.approve hris.write", "hris.revert*", 0.6, HOLD_BEFORE),
    ("spend.approve expense.reimburse", "*.void", 0.6, HOLD_BEFORE),
    ("chase.vendor message.customer", "message.correct*", 0.6, HOLD_BEFORE),
    ("announcement.*", "message.delete", 0.6, HOLD_BEFORE),
    ("message.group.announce", "message.group.correct", 0.6, HOLD_BEFORE),
    ("external.publish", "post.unpublish", 1.0, HOLD_BEFORE),
    ("data.export", None, 1.0, HOLD_BEFORE),
    ("policy.ruleset.activate", "ruleset.rollback", 0.0, None),  # a person's to do, and to roll back at any time
    ("pay.change employment.*", None, 1.0, None),
]


@pytest.fixture(scope="module")
def connections():
    """One of each kind that a pack names, called by its kind."""
    kinds = {socket.kind for name in loading.names() for socket in loading.manifest(name).connections.values()}
    found = {"records": {"kind": "records"}}
    with ExitStack() as running:
        for kind in kinds - found.keys():
            module = import_module(f"connectors.{kind}.fake")
            classes = [each for each in vars(module).values() if inspect.isclass(each) and issubclass(each, Fake)]
            found[kind] = running.enter_context(classes[-1]()).entry
    return found


def binding_of(pack, leaving_out=()):
    sockets = loading.manifest(pack).connections
    return {name: socket.kind for name, socket in sockets.items() if name not in leaving_out}


def parsed(connections, **packs):
    own = tenant_file("acme", "https://shop.example.com")
    bindings = {pack: {"connections": bound} for pack, bound in packs.items()}
    return reading.parse(
        {"tenant": own["tenant"], "people": own["people"], "connections": connections, "packs": bindings}
    )


@pytest.fixture(scope="module")
def everything(connections):
    return parsed(connections, **{pack: binding_of(pack) for pack in loading.names()})


@pytest.mark.parametrize("name", loading.names())
def test_with_every_connection_bound_a_pack_applies_whole_beside_the_others(everything, name):
    pack, binding, own = (
        loading.load(name),
        Binding(connections=binding_of(name)),
        dict(entries_of(everything.as_document())),
    )
    kinds = {each: each for each in everything.connections}

    again = planning.plan(pack, binding, planning.binding_in(pack, own, kinds), own)

    assert bind(pack, binding).entries.keys() == pack.entries.keys()
    assert (again.added, again.extended, again.clashes, again.left_out) == ([], [], {}, {})
    assert planning.binding_in(pack, own, kinds).connections == binding.connections
    assert [each for each in checks.cautions_for(everything) if each.startswith("actions.")] == []


@pytest.mark.thorough
@pytest.mark.parametrize("name", loading.names())
def test_a_pack_applies_with_any_one_connection_or_without_it(connections, name):
    whole = binding_of(name)
    for socket in whole:
        for bound in (binding_of(name, leaving_out=[socket]), {socket: whole[socket]}):
            file = parsed(connections, **{name: bound})
            assert {used for action in file.actions.values() for used in action.connections} <= {*bound.values()}


@pytest.mark.parametrize(("globs", "compensator", "reversibility", "window"), TABLE, ids=[row[0] for row in TABLE])
def test_each_row_is_in_the_pack_as_specified_and_has_a_test(everything, globs, compensator, reversibility, window):
    for glob in globs.split():
        names = matching(everything.actions, glob)
        assert names and set(names) <= marked_in_tests(), glob
        for name in names:
            written = everything.actions[name]
            meaning = HOLD_BEFORE if Action(None, name, 1, written).holds_before else UNDO_AFTER
            assert (written.reversibility, meaning if written.window else None) == (reversibility, window), name
            assert matching([written.compensator.action], compensator) if compensator else not written.compensator


def marked_in_tests():
    """Read from the modules, since a run may have collected only some of them."""
    marks = []
    for path in Path(__file__).parent.glob("test_*.py"):
        for test in vars(import_module(f"{__package__}.{path.stem}")).values():
            own = test.pytestmark if inspect.isfunction(test) and hasattr(test, "pytestmark") else []
            marks += [] if any(mark.name == "thorough" for mark in own) else own
    return {name for mark in marks if mark.name == "spec_row" for name in mark.args}
