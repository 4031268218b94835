"""The table of CLIPer's paper: how often guidance beats each other method, by the number of dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from judges.judging.planning import Scope
from judges.models import Judge
from judges.steered.lineup import Lineup
from judges.steered.rules import RULES, Written
from judges.win_rates.counting import WinRates
from rankings.stats.win_rates import Tally, Ties, WinRate, tally_of, win_rate
from steering.names import Method
from steering.preferences import Profile
from studies.answering.planning import answerable_prompts
from studies.models import USABLE_STATUSES, Contestant, Reply, Status, Study
from voting.visibility import FullRecord

RIVALS = (Method.VANILLA, Method.PROMPTED, Method.SOUP, Method.TUNED)
CONTESTS = (
    *((Method.GUIDED, rival) for rival in RIVALS),
    *((rival, Method.VANILLA) for rival in RIVALS[1:]),
)


@dataclass(frozen=True)
class Row:
    """Each rate is the mean over the profiles and their preferences."""

    profiles: Sequence[Profile]
    method: Method
    over: Method
    reward: WinRate
    language: WinRate
    average: WinRate  # Of those two, if there are both.
    rules: WinRate


def verdicts_needed(lineup: Lineup) -> list[tuple[Judge, Scope]]:
    """A language model's calls are dear, so it judges only guidance. A score, once had, serves every pair."""
    needed = []
    for profile in lineup.profiles:
        methods = lineup.methods(profile)
        ids = [model.pk for model in methods.values()]
        for end in profile:
            needed.append((lineup.reward_judges[end], Scope(contestant_ids=ids)))
            if judge := lineup.language_judges.get(end):
                needed.append((judge, Scope(methods[Method.GUIDED].pk, ids)))
    return needed


class Table:
    def __init__(self, study: Study, lineup: Lineup, ties: Ties) -> None:
        self.study = study
        self.lineup = lineup
        self.ties = ties
        self._rates_over = cache(lambda rival: WinRates(study, rival, ties, FullRecord(study)))
        self._answers_of = cache(self._read_answers)

    def by_dimensions(self) -> list[Row]:
        rows = []
        for size in sorted({len(profile) for profile in self.lineup.profiles}):
            rows += self.rows([profile for profile in self.lineup.profiles if len(profile) == size])
        return rows

    def rows(self, profiles: Sequence[Profile]) -> list[Row]:
        """For profiles of one size."""
        present = self.lineup.methods(profiles[0])
        return [self._row(profiles, method, over) for method, over in CONTESTS if method in present and over in present]

    def _row(self, profiles: Sequence[Profile], method: Method, over: Method) -> Row:
        reward = []
        language = []
        rules = []
        for profile in profiles:
            methods = self.lineup.methods(profile)
            model = methods[method]
            rates = self._rates_over(methods[over])
            for end in profile:
                reward += rates.tallies(model, self.lineup.reward_judges[end].voter)
                if judge := self.lineup.language_judges.get(end):
                    language += rates.tallies(model, judge.voter)
                if end in RULES:
                    rules.append(self._by_rule(end, model, methods[over]))
        both = [reward, language] if reward and language else []
        return Row(
            profiles,
            method,
            over,
            reward=win_rate([reward], self.ties),
            language=win_rate([language], self.ties),
            average=win_rate(both, self.ties),
            rules=win_rate([rules], self.ties),
        )

    def _by_rule(self, end: str, model: Contestant, rival: Contestant) -> Tally:
        ours = self._answers_of(model)
        theirs = self._answers_of(rival)
        prompts = sorted(ours.keys() & theirs.keys())
        leads = np.sign([RULES[end](ours[prompt], theirs[prompt]) for prompt in prompts])
        return tally_of(np.array(prompts, np.intp), (leads + 1) / 2)

    def _read_answers(self, model: Contestant) -> dict[int, Written]:
        """The first reply, by prompt."""
        replies = Reply.objects.filter(
            answer__contestant=model,
            answer__prompt__in=answerable_prompts(self.study),
            turn=1,
            status__in=USABLE_STATUSES,
        )
        rows = replies.values_list("answer__prompt", "text", "status")
        return {prompt: Written(text, status == Status.TRUNCATED) for prompt, text, status in rows}
