"""How much a study holds."""

from studies.models import Answer, Study


def study_totals(study: Study) -> dict[str, int]:
    shared = Answer.objects.filter(prompt__study=study, prompt__is_private=False, contestant__owner=None)
    return {
        "prompts": study.prompts.filter(is_private=False).count(),
        "answers": shared.count(),
        "models": study.contestants.shared().count(),
        "votes": study.votes.counted().filter(is_trial=False).count(),
    }
