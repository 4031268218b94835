from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def find_copies(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Tests of instructions kept no record of the shared task that they drew, so it is found by its text."""
    database = schema_editor.connection.alias
    prompts = apps.get_model("studies", "Prompt").objects.using(database)
    battles = apps.get_model("voting", "Battle").objects.using(database)
    shared = prompts.filter(is_private=False, author__isnull=False)
    trials = battles.filter(ballot__kind="trial", ballot__prompt__erased_at=None)

    originals: dict[tuple[int, str], list[tuple[int, list[str]]]] = {}
    for pk, study, turns in shared.order_by("pk").values_list("pk", "study", "turns"):
        if turns:
            originals.setdefault((study, turns[0]), []).append((pk, turns))
    for pk, study, turns in list(trials.values_list("pk", "ballot__prompt__study", "ballot__prompt__turns")):
        alike = originals.get((study, turns[0])) if turns else None
        if not alike:
            continue
        # Several shared tasks may open with the same message.
        whole = [original for original, asked in alike if turns[: len(asked)] == asked]
        battles.filter(pk=pk).update(copied_from=whole[-1] if whole else alike[0][0])


class Migration(migrations.Migration):
    dependencies = [("voting", "0006_battle_copied_from")]

    operations = [migrations.RunPython(find_copies, migrations.RunPython.noop)]
