"""Small sets of votes, and storing one as a study."""

from dataclasses import dataclass
from typing import NamedTuple

from django.utils import timezone
from hypothesis import strategies as st

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from rankings.models import Placement
from reports.team.excluding import exclude_voter
from scenes.making import make_person, run_jobs
from studies.contestants import set_retired
from studies.models import Answer, Study
from studies.revisions import mark_changed
from voting.models import Vote
from voting.voters import voter_for

# Their order by name is not their order by id, so a tie that either breaks shows.
MODELS = ("Zebulon", "Quixotic", "Marzipan", "Wombat")
A, B, C, D = MODELS
PEOPLE = ("ann", "bob", "cyd")
PROMPTS = 4


class Cast(NamedTuple):
    voter: str
    left: str
    right: str
    choice: str
    prompt: int | None = None  # Without one, the vote has no texts.
    turns: int = 1
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True)
class Case:
    votes: list[Cast]
    retired: frozenset[str] = frozenset()
    excluded: frozenset[str] = frozenset()
    topics: str = ""  # "labelled" by a file, "found" by Palate, or none.


def beats(winner, loser, times, *, voter="ann", **fields):
    """On each side in turn."""
    both_ways = [Cast(voter, winner, loser, "left", **fields), Cast(voter, loser, winner, "right", **fields)]
    return (both_ways * times)[:times]


@st.composite
def cases(draw):
    """Votes come in runs of the same one, which gives leads, dead heats and pairs that never met."""
    models = MODELS[: draw(st.integers(2, len(MODELS)))]
    votes = []
    for _ in range(draw(st.integers(1, 8))):
        voter = draw(st.sampled_from(PEOPLE))
        left, right, *_ = draw(st.permutations(models))
        choice = draw(st.sampled_from(["left", "left", "right", "tie", "both_bad"]))
        prompt = draw(st.none() | st.integers(0, PROMPTS - 1))
        turns = 1 if prompt is None else draw(st.integers(1, 2))
        reasons = draw(st.sampled_from([(), (), ("concise",), ("thorough",)]))
        times = draw(st.integers(1, 12))
        if choice == "left":
            votes += beats(left, right, times, voter=voter, prompt=prompt, turns=turns, reasons=reasons)
        else:
            votes += [Cast(voter, left, right, choice, prompt, turns)] * times
    retired = draw(st.frozensets(st.sampled_from(models), max_size=1))
    excluded = draw(st.frozensets(st.sampled_from(PEOPLE), max_size=1))
    return Case(votes, retired, excluded, topics=draw(st.sampled_from(["", "labelled", "found"])))


def store_case(case, admin):
    """The closed study "demo", in which every job has run."""
    study = Study.objects.create(slug="demo", name="Which model?")
    prompts = _add_texts(study, case.topics)
    voters = {name: voter_for(make_person(name), study) for name in PEOPLE}
    votes = _build_votes(study, case, voters, prompts)
    Vote.objects.bulk_create(votes[::2])
    mark_changed(study.pk)
    run_jobs()  # So that the last fit starts from an earlier one, as it does in use.
    Vote.objects.bulk_create(votes[1::2])
    for name in case.retired:
        set_retired(study.contestants.get(name=name), True)
    for name in case.excluded:
        exclude_voter(voters[name], reason="A test", by=admin)
    Study.objects.filter(pk=study.pk).update(closed_at=timezone.now())
    mark_changed(study.pk)
    run_jobs()
    study.refresh_from_db()
    return study


def _add_texts(study, topics):
    """Each model writes at greater length than the one before."""
    answers = []
    for number in range(PROMPTS):
        topic = f"Topic {number % 2}" if topics == "labelled" else ""
        prompt = PromptRow(turns=(f"Question {number}?", "And then?"), topic=topic)
        for rank, model in enumerate(MODELS):
            reply = "Yes." + " More." * (9 * rank + number)
            answers.append(AnswerRow(prompt, model, (reply, reply), ""))
    store_bundle(study, Bundle(answers=answers), name="answers")
    prompts = list(study.prompts.order_by("pk"))
    if topics == "found":
        found = [study.topics.create(name=f"Topic {number}", discovered=True) for number in range(2)]
        for number, prompt in enumerate(prompts):
            Placement.objects.create(prompt=prompt, topic=found[number % 2], is_seed=True)
    return prompts


def _build_votes(study, case, voters, prompts):
    models = {model.name: model for model in study.contestants.all()}
    answers = {(each.prompt, each.contestant): each for each in Answer.objects.select_related("prompt", "contestant")}
    votes = []
    for number, cast in enumerate(case.votes):
        prompt = None if cast.prompt is None else prompts[cast.prompt]
        left = models[cast.left]
        right = models[cast.right]
        vote = Vote(study=study, key=f"vote-{number}", voter=voters[cast.voter], source="person", prompt=prompt)
        vote.left = left
        vote.right = right
        vote.left_answer = answers.get((prompt, left))
        vote.right_answer = answers.get((prompt, right))
        vote.choice = cast.choice
        vote.turns = cast.turns
        vote.reasons = list(cast.reasons)
        votes.append(vote)
    return votes
