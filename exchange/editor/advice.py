"""What the editor's pages say about the way from a prompt to votes on it."""

from dataclasses import dataclass

from studies.models import Study

NO_PICTURES = (
    "Fewer than two of this study’s live models accept pictures, so a prompt with one cannot get two answers yet. "
    "You can save it, and mark such models under Set up."
)


@dataclass(frozen=True)
class Readiness:
    waiting: int  # Prompts in use that lack answers from two models.
    has_live_model: bool


def check_readiness(study: Study) -> Readiness:
    waiting = study.prompts.in_play().filter(is_dealable=False).exclude(turns=[])
    return Readiness(waiting.count(), study.contestants.live().exists())


def warning_about_pictures(study: Study) -> str:
    """Empty if two models could answer a prompt that has one."""
    return NO_PICTURES if study.contestants.live().filter(accepts_images=True).count() < 2 else ""
