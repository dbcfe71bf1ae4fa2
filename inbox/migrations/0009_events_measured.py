from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("inbox", "0008_marks_for_admins")]

    operations = [migrations.AddField("measured", "events", models.PositiveIntegerField(db_default=0, default=0))]
