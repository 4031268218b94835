from importlib import import_module

from django.apps import AppConfig, apps
from django.db.models.signals import pre_migrate


class PalateConfig(AppConfig):
    name = "palate"

    def ready(self) -> None:
        import_module("palate.celery")
        import_module("palate.deleted_studies")
        pre_migrate.connect(
            import_module("palate.operations.backups").back_up_before_migrating, apps.get_app_config("jobs")
        )
