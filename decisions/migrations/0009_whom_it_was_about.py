from django.db import migrations
from django.db.models import Exists, OuterRef, Q


def mark_personal(apps, schema_editor):
    versions = apps.get_model("policy", "ActionVersion").objects.values_list("id", "definition")
    personal = [
        key
        for key, written in versions
        if written.get("subject")
        and written.get("amount", "0") == "0"
        and written.get("visibility") not in ("external", "public")
    ]
    members = apps.get_model("org", "Person").objects.filter(tenant=OuterRef("tenant"), email=OuterRef("subject"))
    decisions = apps.get_model("decisions", "Decision").objects.filter(action_version__in=personal)
    decisions.filter(Q(digest="") | Exists(members)).update(personal=True)


class Migration(migrations.Migration):
    dependencies = [("decisions", "0008_privacy")]

    operations = [
        migrations.RunSQL(
            "INSERT INTO decisions_mention (tenant_id, email, decision_id)"
            " SELECT tenant_id, subject, id FROM decisions_decision WHERE subject <> '' ON CONFLICT DO NOTHING",
            migrations.RunSQL.noop,
        ),
        migrations.RunPython(mark_personal, migrations.RunPython.noop),
    ]
