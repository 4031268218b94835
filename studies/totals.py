"""How much a study holds."""

from studies.models import Answer, Study


def study_totals(study: Study) -> dict[str, int]:
    """Retiring takes nothing away, and a prompt's versions are one prompt. Votes count even if theirs is erased."""
    prompts = study.prompts.shared()
    shared = Answer.objects.filter(prompt__in=prompts, contestant__owner=None)
    return {
        "prompts": prompts.filter(later_versions=None).count(),
        "answers": shared.count(),
        "models": study.contestants.shared().count(),
        "votes": study.votes.counted().filter(is_trial=False).count(),
    }
