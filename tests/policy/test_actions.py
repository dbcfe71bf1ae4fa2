from uuid import uuid4

from policy import actions
from policy.definitions import ActionDefinition
from tests.support.tenant_file import params


def test_params_found_valid_vouch_for_no_others(monkeypatch):
    monkeypatch.setattr(actions, "MOST_REMEMBERED", 3)
    definition = {"title": "Act", "gate": "desk", "params": params(cents={"type": "integer"}), "target": '"order:1"'}
    definition |= {"reversibility": 0, "visibility": "team", "compensator": "irreversible"}
    action = actions.Action(uuid4(), "order.act", 1, ActionDefinition.model_validate(definition))

    for cents in [1, 1, 2, 3, 4, 1]:
        given = {"cents": cents}
        assert action.param_errors(given) == []
        for wrong in (str(cents), True, cents + 0.5, [cents]) * 2:
            given["cents"] = wrong
            assert action.param_errors(given)
    assert len(action._found_valid) <= 3
