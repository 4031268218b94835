import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0003_pairs_revision"),
        ("voting", "0005_pairs_revision"),
    ]

    operations = [
        migrations.AddField(
            model_name="battle",
            name="copied_from",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="studies.prompt"
            ),
        ),
    ]
