"""Triggers for tables whose rows are history."""

import pgtrigger


def append_only() -> list[pgtrigger.Trigger]:
    return [
        pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete),
        no_truncate(),
    ]


def no_truncate() -> pgtrigger.Trigger:
    """Row triggers miss TRUNCATE. Tests flush with it, so they set `sayso.allow_truncate`."""
    return pgtrigger.Trigger(
        name="no_truncate",
        level=pgtrigger.Statement,
        when=pgtrigger.Before,
        operation=pgtrigger.Truncate,
        func="""
            IF current_setting('sayso.allow_truncate', true) IS DISTINCT FROM 'on' THEN
                RAISE EXCEPTION 'Cannot truncate % table', TG_TABLE_NAME;
            END IF;
            RETURN NULL;
        """,
    )
