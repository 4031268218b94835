from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Count


def count_linked_votes(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database = schema_editor.connection.alias
    voters = apps.get_model("voting", "Voter").objects.using(database)
    votes = apps.get_model("voting", "Vote").objects.using(database)
    ranked = votes.filter(retracted_at=None, is_trial=False).exclude(choice="skip").exclude(source="judge")
    linked = ranked.filter(voter__linked_to__isnull=False)
    for member_id, count in list(linked.values_list("voter__linked_to").annotate(Count("pk"))):
        voters.filter(pk=member_id).update(linked_votes=count)


class Migration(migrations.Migration):
    dependencies = [("voting", "0009_linked_votes")]

    operations = [migrations.RunPython(count_linked_votes, migrations.RunPython.noop)]
