"""Keeping changes to a prompt set apart from imports, votes and answers. Each lock lasts for the transaction."""

from exchange.importing.storing.bundles import lock_imports
from studies.locks import share_study, take_study
from studies.models import Study


def lock_to_add(study: Study) -> None:
    """Whoever else adds prompts waits, so that no text gets in twice. Votes go on."""
    lock_imports(study)
    share_study(study.pk)


def lock_to_change(study: Study) -> None:
    """Also, no vote, answer or verdict is stored meanwhile. Read the prompts after this call."""
    lock_imports(study)
    take_study(study)
