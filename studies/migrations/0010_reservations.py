import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0009_cached_input_price"),
    ]

    operations = [
        migrations.AddField(
            model_name="call",
            name="asked_model",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="call",
            name="concern",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.CreateModel(
            name="Reservation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("amount", models.FloatField(default=0.0)),
                ("is_waiting", models.BooleanField(default=False)),
                ("lapses_at", models.DateTimeField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reservations", to="studies.study"
                    ),
                ),
            ],
        ),
    ]
