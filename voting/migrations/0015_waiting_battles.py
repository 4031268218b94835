from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("voting", "0014_stopped_topics"),
    ]

    operations = [
        migrations.AddField(
            model_name="battle",
            name="waits_in",
            field=models.TextField(blank=True, default=""),
        ),
    ]
