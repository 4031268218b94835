"""The pairs that voters can get once a plan is carried out."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Count, QuerySet

from exchange.importing.storing.answers import AnswerIndex
from exchange.importing.storing.drafts import AnswerDraft, PromptDraft
from exchange.importing.storing.prompts import PromptIndex
from exchange.readers.problems import Code, Notice
from studies.models import USABLE_STATUSES, Answer, Contestant, Prompt
from studies.revisions import answers_to_deal

_ANSWERS_ALONE = (
    "Voters get nothing to compare from this import: none of its prompts in play has usable answers from two models. "
    "Add another model’s answers to the same prompts, or check how the prompts and models were read."
)
_NO_ANSWERS = (
    "Voters have nothing to compare yet: no prompt in play has answers from two models. "
    "Import answers, or have live models answer the prompts."
)


class Pairing:
    def __init__(self, study_id: int, prompts: PromptIndex, answers: AnswerIndex) -> None:
        self._study_id = study_id
        self._completed = list(prompts.changed)
        self._brought = [*answers.new, *sorted(answers.changed, key=lambda answer: answer.pk)]
        self.usable = self._usable_by_prompt()  # The import's own answers.

    def stored(self) -> QuerySet[Answer]:
        """Those that the import's own can meet."""
        return answers_to_deal(Prompt.objects.filter(study=self._study_id))

    def paired_prompts(self) -> list[PromptDraft]:
        """Those on which an answer of the import has a rival."""
        meets_stored = any(prompt.pk and len(answers) == 1 for prompt, answers in self.usable.items())
        answered_by = defaultdict(set)
        if meets_stored:
            for prompt_pk, model_pk in self.stored().values_list("prompt", "contestant").iterator():
                answered_by[prompt_pk].add(model_pk)
        paired = []
        for prompt, answers in self.usable.items():
            if len(answers) > 1 or answered_by[prompt.pk] - {answers[0].contestant.pk}:
                paired.append(prompt)
        return paired

    def warnings(self) -> list[Notice]:
        if self._brought:
            return [] if self.paired_prompts() else [Notice(_ANSWERS_ALONE, Code.NOTHING_TO_DEAL)]
        return [] if self._study_has_pair() else [Notice(_NO_ANSWERS, Code.NOTHING_TO_DEAL)]

    def _study_has_pair(self) -> bool:
        if Prompt.objects.filter(study=self._study_id, is_dealable=True).exists():
            return True
        with_text = {prompt.pk for prompt in self._completed if _is_in_play(prompt)}
        paired = self.stored().values("prompt").annotate(count=Count("pk")).filter(count__gte=2)
        return bool(with_text) and not with_text.isdisjoint(paired.values_list("prompt", flat=True))

    def _usable_by_prompt(self) -> dict[PromptDraft, list[AnswerDraft]]:
        models = Contestant.objects.filter(study=self._study_id)
        retired = set(models.exclude(retired_at=None).values_list("pk", flat=True))
        usable = defaultdict(list)
        for answer in _usable(self._brought):
            if _is_in_play(answer.prompt) and answer.contestant.pk not in retired:
                usable[answer.prompt].append(answer)
        return dict(usable)


def _usable(answers: Iterable[AnswerDraft]) -> list[AnswerDraft]:
    return [answer for answer in answers if answer.replies and answer.replies[0].status in USABLE_STATUSES]


def _is_in_play(prompt: PromptDraft) -> bool:
    return bool(prompt.turns) and not prompt.is_retired
