from importlib import import_module

from django.apps import AppConfig


class VotingConfig(AppConfig):
    name = "voting"

    def ready(self) -> None:
        import_module("voting.tasks.forgetting")  # It listens for leavers, and itself imports voting.jobs.
        import_module("voting.regrouping")
        import_module("voting.consent")
        import_module("voting.topics.stopping")
