"""Makes migrations quick. After each operation Django builds every related model anew, and here all are related.

An operation that only adds something to a table gets just that table's model, and the keys that it points to.
"""

from collections.abc import Iterable
from typing import Any

from django.db.migrations import AddConstraint, AddField, AddIndex, CreateModel, Migration
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ModelState, ProjectState
from pgtrigger.migrations import AddTrigger

ADDITIONS = (CreateModel, AddField, AddIndex, AddConstraint, AddTrigger)


def quicken(plan: Iterable[tuple[Migration, bool]], **_: Any) -> None:
    for migration, _backwards in plan:
        migration.operations = [_Addition(each) if type(each) in ADDITIONS else each for each in migration.operations]


class _Addition(Operation):
    def __init__(self, operation: Any) -> None:
        self._operation = operation
        self._model = operation.name_lower if isinstance(operation, CreateModel) else operation.model_name_lower

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        # A state keeps its models up to date only while it has them. It builds them again when they are asked for.
        vars(state).pop("apps", None)
        self._operation.state_forwards(app_label, state)

    def database_forwards(self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any) -> None:
        self._operation.database_forwards(app_label, schema_editor, *self._needed(app_label, from_state, to_state))

    def database_backwards(self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any) -> None:
        self._operation.database_backwards(app_label, schema_editor, *self._needed(app_label, from_state, to_state))

    def _needed(self, app_label: str, *states: ProjectState) -> list[ProjectState]:
        return [_reachable(state, (app_label, self._model)) for state in states]


def _reachable(state: ProjectState, start: tuple[str, str]) -> ProjectState:
    found, ahead = {}, [start]
    for key in ahead:
        if key in state.models and key not in found:
            found[key] = state.models[key] if key == start else _only_keys(state.models[key])
            for field in found[key].fields.values():
                if field.remote_field:
                    label, _, name = str(field.remote_field.model).lower().rpartition(".")
                    ahead.append((label or key[0], name))
    return ProjectState(found, state.real_apps)


def _only_keys(model: ModelState) -> ModelState:
    keys = [
        (name, field)
        for name, field in model.fields.items()
        if field.unique and (field.primary_key or not field.remote_field)
    ]
    return ModelState(model.app_label, model.name, keys, {"db_table": model.options.get("db_table", "")})
