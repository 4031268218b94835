from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("voting", "0004_saw_all_at_stock")]

    operations = [
        migrations.RenameField("voter", "saw_all_at_stock", "saw_all_at_pairs_revision"),
        migrations.RenameField("exposure", "spent_at_stock", "spent_at_pairs_revision"),
    ]
