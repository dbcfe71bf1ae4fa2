from django.db import migrations

HOLD = """
CREATE FUNCTION policy_hold(tenants uuid[], locks bigint[]) RETURNS TABLE (id uuid, revision integer, stamp uuid)
LANGUAGE plpgsql VOLATILE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(lock) FROM unnest(locks) lock;
    RETURN QUERY SELECT t.id, t.revision, t.stamp FROM org_tenant t WHERE t.id = ANY(tenants);
END $$"""


class Migration(migrations.Migration):
    dependencies = [("policy", "0004_restores")]

    operations = [migrations.RunSQL(HOLD, "DROP FUNCTION policy_hold")]
