from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("studies", "0002_headers_and_slots")]

    operations = [migrations.RenameField("study", "stock", "pairs_revision")]
