"""How long votes will take a person, from the length of what they will be dealt and from their own pace."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean, median

from django.db.models import Sum

from studies.models import Answer, Study
from studies.style import CHARACTERS_A_WORD
from voting import queries
from voting.ballots.lengths import prompt_length
from voting.models import NO_LIMITS, PairPriorities, TopicLimits, Vote, Voter

USUAL_WORDS_A_MINUTE = 240
VOTES_FOR_PACE = 30  # The latest, since people speed up.
LEAST_VOTES_FOR_PACE = 3
# A vote outside these bounds was a click without reading, or held a break.
LEAST_SECONDS = 2
MOST_WORDS_A_MINUTE = 1500
LEAST_WORDS_A_MINUTE = 50
MOST_TIMES_SLOWER = 3  # Than the person's own median.
SECONDS_TO_DECIDE = 30  # Allowed on top of the slowest reading, or every short pair would look like a break.

BALLOTS_SAMPLED = 200
LEAST_BALLOTS_SAMPLED = 20
PROMPTS_SAMPLED = 50


@dataclass(frozen=True)
class ReadingTime:
    words: float  # Of a typical ballot.
    own_words_a_minute: float | None

    def minutes_for(self, votes: int) -> int:
        """At least one, and rounded so as to claim no more than is known."""
        minutes = votes * self.words / (self.own_words_a_minute or USUAL_WORDS_A_MINUTE)
        step = 5 if minutes > 20 else 1
        return max(1, step * round(minutes / step))


def reading_time(study: Study, voter: Voter | None) -> ReadingTime | None:
    """None if the study has nothing to deal. It takes several queries, so keep it off the path of an ordinary vote.

    `voter` is None or unsaved for someone who has never opened the voting page.
    """
    if voter and (limits := queries.topic_limits(voter)):
        words = _words_within(limits, study, voter)
    else:
        words = (
            _words_expected(voter)
            or _words_expected_for_a_newcomer(study)
            or _words_lately_dealt(study)
            or _words_of_a_random_pair(study)
        )
    if not words:
        return None
    return ReadingTime(words, _own_pace(voter))


def pace_from(timings: Iterable[tuple[int, float]]) -> float | None:
    """Words a minute, from each vote's words and seconds.

    It divides totals. Most pairs are short, and their time goes on deciding, so the median pace is far too slow.
    The median only finds the breaks that the bounds let by.
    """
    read = [(words, seconds) for words, seconds in timings if _was_read(words, seconds)]
    if len(read) < LEAST_VOTES_FOR_PACE:
        return None
    slowest = MOST_TIMES_SLOWER * median(seconds / words for words, seconds in read)
    unbroken = [(words, seconds) for words, seconds in read if seconds <= SECONDS_TO_DECIDE + slowest * words]
    all_words = sum(words for words, _ in unbroken)
    all_seconds = sum(seconds for _, seconds in unbroken)
    return 60 * all_words / all_seconds


def _was_read(words: int, seconds: float) -> bool:
    shortest = max(LEAST_SECONDS, 60 * words / MOST_WORDS_A_MINUTE)
    longest = SECONDS_TO_DECIDE + 60 * words / LEAST_WORDS_A_MINUTE
    return shortest <= seconds <= longest


def _own_pace(voter: Voter | None) -> float | None:
    if not voter or voter.votes_cast < LEAST_VOTES_FOR_PACE:
        return None
    latest = Vote.objects.counted().filter(voter=voter).order_by("-voter_id", "-pk")[:VOTES_FOR_PACE]
    timings = latest.values_list("ballot__words", "seconds")
    return pace_from((words, seconds) for words, seconds in timings if words and seconds)


def _words_within(limits: TopicLimits, study: Study, voter: Voter) -> float | None:
    """Colleagues' ballots and a newcomer's priorities, which are theirs until they vote, are about other topics too."""
    expected = _words_expected(voter) if voter.votes_cast else None
    return expected or _words_of_a_random_pair(study, limits)


def _words_expected(voter: Voter | None) -> float | None:
    """What the ranking job expects this person to be dealt."""
    if not voter or not voter.pk:
        return None
    return PairPriorities.objects.filter(voter=voter).values_list("weights__words", flat=True).first()


def _words_expected_for_a_newcomer(study: Study) -> float | None:
    """From the priorities that a person is given on first opening the voting page."""
    return study.snapshots.order_by("-revision").values_list("first_pairs__words", flat=True).first()


def _words_lately_dealt(study: Study) -> float | None:
    """Dealing favours short pairs, so colleagues' ballots say more than the prompts do."""
    latest = study.votes.order_by("-study_id", "-pk")[:BALLOTS_SAMPLED]
    known = [words for words in latest.values_list("ballot__words", flat=True) if words]
    return fmean(known) if len(known) >= LEAST_BALLOTS_SAMPLED else None


def _words_of_a_random_pair(study: Study, limits: TopicLimits = NO_LIMITS) -> float | None:
    """A prompt's place is random, so the first few are a fair sample."""
    dealable = limits.narrow(study.prompts.filter(is_dealable=True))
    prompts = dealable.order_by("place").only("study", "context", "turns")
    sample = list(prompts[:PROMPTS_SAMPLED])
    in_play = study.contestants.shared().filter(retired_at=None)
    answers = Answer.objects.filter(prompt__in=sample, contestant__in=in_play, usable_turns__gt=0)
    lengths = defaultdict(list)
    for prompt_id, _, length in answers.values_list("prompt", "pk").annotate(Sum("replies__length")):
        lengths[prompt_id].append(length or 0)

    pairs = []
    for prompt in sample:
        if lengths[prompt.pk]:
            asked = prompt_length(prompt, len(prompt.turns))
            pairs.append(asked + 2 * fmean(lengths[prompt.pk]))
    return fmean(pairs) / CHARACTERS_A_WORD if pairs else None
