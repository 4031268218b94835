"""What to recommend to a person: a model, instructions for it, and what their blind test of those found."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from plans.instructions.drafting import Line, draft, taste_of
from plans.instructions.models import Instructions, Trial
from rankings.boards import Board, Results
from rankings.picks import picks_of
from rankings.stats.taste import Picks
from rankings.stats.win_rates import WinRate, tally_of, win_rate
from rankings.vote_rows import score_for_left
from rankings.wording import Verdict, leader_in_use, verdict_on
from studies.models import Contestant, Study

Status = Literal["none", "draft", "untested", "unclear", "better", "worse"]
STATUS_BY_LEAD: dict[int, Status] = {1: "better", 0: "unclear", -1: "worse"}


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    result: WinRate  # Of the model with the instructions, or the steered one.


@dataclass(frozen=True)
class Advice:
    board: Board
    lines: list[Line]  # The draft.
    saved: str | None
    outcomes: list[Outcome]  # Newest first, and only those with a vote.
    taste: set[str]

    @property
    def model(self) -> Contestant | None:
        return leader_in_use(self.board.ranking)

    @property
    def verdict(self) -> Verdict:
        return verdict_on(self.board, whose="their")

    @property
    def offered(self) -> Contestant | None:
        """The first of the models that their report tells them to use."""
        usable = self.verdict.found.usable
        return usable[0].contestant if usable else None

    @property
    def live_model(self) -> Contestant | None:
        """Their best among the models that can be asked now, even if it has no rating yet."""
        models = [entry.contestant for entry in self.board.ranking] + self.board.unrated
        return next((model for model in models if model.endpoint_id and not model.retired_at), None)

    @property
    def drafted(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def text(self) -> str:
        return self.drafted if self.saved is None else self.saved

    @property
    def outcome(self) -> Outcome | None:
        """Of the present wording; on their best live model, if they have tested it there."""
        of_this_text = [each for each in self.outcomes if each.trial.text == self.text and not each.trial.steered_id]
        for outcome in of_this_text:
            if outcome.trial.base == self.live_model:
                return outcome
        return of_this_text[0] if of_this_text else None

    @property
    def status(self) -> Status:
        if not self.text:
            return "none"
        if self.outcome:
            return STATUS_BY_LEAD[self.outcome.result.lead]
        return "draft" if self.saved is None else "untested"


def advise(results: Results, voter_ids: Collection[int]) -> dict[int, Advice]:
    """By voter's id, in a fixed number of steps however many they are."""
    boards = results.everyone(voter_ids)
    picks = picks_of(results, voter_ids)
    saved = dict(Instructions.objects.filter(pk__in=voter_ids).values_list("pk", "text"))
    outcomes: dict[int, list[Outcome]] = defaultdict(list)
    trials = Trial.objects.filter(voter__in=voter_ids).select_related("base", "steered")
    for outcome in outcomes_of(results.study, trials):
        outcomes[outcome.trial.voter_id].append(outcome)
    found = {}
    for pk in voter_ids:
        board = boards.get(pk) or Board(results.contestants)
        own_picks = picks.get(pk, Picks())
        found[pk] = Advice(board, draft(board, own_picks), saved.get(pk), outcomes[pk], taste_of(board, own_picks))
    return found


def outcomes_of(study: Study, trials: Iterable[Trial]) -> list[Outcome]:
    by_variant = {trial.variant_id: trial for trial in trials}
    voter_ids = {trial.voter_id for trial in by_variant.values()}
    votes = study.votes.counted().filter(is_trial=True, voter__in=voter_ids)
    scores: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for prompt, left, right, choice in votes.values_list("prompt", "left", "right", "choice"):
        score = score_for_left(choice)
        scores[left].append((prompt, score))
        scores[right].append((prompt, 1 - score))
    found = []
    for variant in sorted(by_variant.keys() & scores.keys(), reverse=True):
        prompts, own = np.array(scores[variant]).T
        tally = tally_of(prompts.astype(np.intp), own)
        found.append(Outcome(by_variant[variant], win_rate([[tally]])))
    return found
