import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("rankings", "0002_slices_and_frozen_reports")]

    operations = [
        # Naming the table first keeps it as it is when the model is renamed.
        migrations.AlterModelTable("Profile", "rankings_profile"),
        migrations.RenameModel("Profile", "PersonAnalysis"),
        migrations.AlterModelOptions("PersonAnalysis", {"verbose_name_plural": "person analyses"}),
        migrations.AlterField(
            "PersonAnalysis",
            "voter",
            models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="analysis",
                serialize=False,
                to="voting.voter",
            ),
        ),
    ]
