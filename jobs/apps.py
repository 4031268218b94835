from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "jobs"

    def ready(self) -> None:
        # Each app declares its kinds of job, sweeps and listeners in a light module of this name.
        autodiscover_modules("jobs")
        import_module("jobs.upkeep")
