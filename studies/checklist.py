"""How far a study's set-up has come, and the one thing to do next."""

from dataclasses import dataclass

from django.db.models import Count, Q

from accounts.models import Role
from studies.access import people_in
from studies.models import Study


@dataclass(frozen=True)
class Checklist:
    prompts: int  # In use.
    dealable: int  # Of those, how many have answers from two models.
    models: int  # In use.
    live_models: int
    has_people: bool
    takes_own_tasks: bool
    is_draft: bool

    @property
    def done(self) -> dict[str, bool]:
        """By step, in order. Own tasks can stand in for prompts."""
        only_own_tasks = self.takes_own_tasks and not self.prompts
        return {
            "prompts": self.prompts > 0 or only_own_tasks,
            "models": self.models >= 2 and (self.dealable > 0 or only_own_tasks),
            "people": self.has_people,
            "open": not self.is_draft,
        }

    @property
    def next_step(self) -> str:
        """Empty once all are done."""
        return next((step for step, is_done in self.done.items() if not is_done), "")

    @property
    def can_generate(self) -> bool:
        """Whether generating answers could give a prompt its two."""
        return self.prompts > 0 and self.live_models > 0 and self.models >= 2


def check_setup(study: Study) -> Checklist:
    in_use = study.prompts.in_play()
    counts = in_use.aggregate(total=Count("pk"), dealable=Count("pk", filter=Q(is_dealable=True)))
    live_models = study.contestants.live().count()
    people = people_in(study)
    return Checklist(
        prompts=counts["total"],
        dealable=counts["dealable"],
        models=study.contestants.shared().filter(retired_at=None).count(),
        live_models=live_models,
        # An admin alone is where every installation starts.
        has_people=people.count() > 1 or people.exclude(role=Role.ADMIN).exists(),
        takes_own_tasks=live_models >= 2 and study.daily_limit > 0,
        is_draft=study.is_draft,
    )
