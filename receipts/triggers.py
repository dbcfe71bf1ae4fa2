"""Triggers for tables whose rows are history."""

import pgtrigger
from django.db.models import Model

ERASING = "sayso.erasure"  # a setting, which names the receipt that this transaction has sealed


def append_only() -> list[pgtrigger.Trigger]:
    return [
        pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete),
        no_truncate(),
    ]


def erasable(*columns: str, tenant: str = "OLD.tenant_id") -> list[pgtrigger.Trigger]:
    """As `append_only`, except in a transaction that has sealed an erasure on the row's own chain.

    That may change these columns and no others or, if none is named, delete the row.
    """
    names = f"'{{{','.join(columns)}}}'::text[]"
    is_narrow = f"TG_OP = 'UPDATE' AND to_jsonb(OLD) - {names} = to_jsonb(NEW) - {names}"
    guard = f"""
        IF {is_narrow if columns else "TG_OP = 'DELETE'"} AND EXISTS (
            SELECT FROM receipts_receipt r WHERE r.id = nullif(current_setting('{ERASING}', true), '')::uuid
            AND r.kind = 'erasure' AND r.tenant_id = {tenant} AND age(r.xmin) <= 0
        ) THEN RETURN {"NEW" if columns else "OLD"}; END IF;
        RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;
    """
    changes = pgtrigger.Update | pgtrigger.Delete
    return [pgtrigger.Trigger(name="append_only", when=pgtrigger.Before, operation=changes, func=guard), no_truncate()]


def is_history(model: type[Model]) -> bool:
    return any(trigger.name == "append_only" for trigger in getattr(model._meta, "triggers", ()))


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
