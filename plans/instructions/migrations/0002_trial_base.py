import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("instructions", "0001_initial")]

    # The column keeps its name, so the database is left as it is.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField(model_name="trial", old_name="plain", new_name="base"),
                migrations.AlterField(
                    model_name="trial",
                    name="base",
                    field=models.ForeignKey(
                        db_column="plain_id",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.contestant",
                    ),
                ),
            ]
        )
    ]
