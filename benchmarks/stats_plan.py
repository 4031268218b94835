"""Does the plan give a company of 150 the right models? Run: python -m benchmarks.stats_plan [dealt] [random]"""

import random
import sys
from collections.abc import Callable

import choix
import numpy as np

from rankings.stats.table import Ints, VoteTable
from rankings.stats.wins import win_matrix
from scenes.scratch import scratch_installation
from scenes.simulations.plans import GROUPS, PEOPLE, PROMPTS, VOTES_EACH, Company

FIRST_SEED = 1000  # The rules were chosen on seeds under 30.
DEALT_COMPANIES = 20
RANDOM_COMPANIES = 200
REFIT_EVERY = 2  # Votes from each person.
DIVIDED = {"gap": 1, "personal": 0.2}
ALIKE = {"gap": 0, "personal": 0}
DEALT_WORLDS = {"divided, answers' luck 0.5": DIVIDED | {"luck": 0.5}, "identical, luck 0.5": ALIKE | {"luck": 0.5}}
RANDOM_WORLDS = {
    "divided": DIVIDED,
    "divided, 2 models": DIVIDED | {"models": 2},
    "divided, 6 models": DIVIDED | {"models": 6},
    "divided, luck 0.75": DIVIDED | {"luck": 0.75},
    "identical": ALIKE,
    "identical, luck 0.75": ALIKE | {"luck": 0.75},
    "groups alike, personal spread 0.2": ALIKE | {"personal": 0.2},
}
PRICES = np.array([30.0, 20, 10, 5])

# Gives each person's model, and the votes as rows of voters, left models, right models and wins of the left.
Play = Callable[[Company], tuple[Ints, Ints]]


def from_random_pairs(company: Company) -> tuple[Ints, Ints]:
    table = company.random_votes()
    return company.planned(table), _columns(table)


def with_prices(company: Company) -> tuple[Ints, Ints]:
    table = company.random_votes()
    return company.planned(table, PRICES), _columns(table)


def _columns(table: VoteTable) -> Ints:
    return np.array([table.voter, table.a, table.b, table.score], np.intp)


def in_a_study(company: Company) -> tuple[Ints, Ints]:
    """The app deals, stores, fits and draws the plan."""
    from accounts.models import Group, Person
    from exchange.importing.storing.bundles import store_bundle
    from exchange.readers.records import AnswerRow, Bundle, PromptRow
    from jobs.registry import Queue
    from plans.drawing.plan import draw_plan
    from rankings.boards import Results
    from scenes.making import next_ballot, run_jobs
    from studies.models import Study
    from voting.ballots import pairing
    from voting.ballots.casting import cast_vote

    seed = int(company.team.random.integers(2**32))
    random.seed(seed)
    pairing._random = random.Random(seed)
    for stored in (Study, Person, Group):
        stored.objects.all().delete()
    study = Study.objects.create(slug="company", name="Simulated company", everyone=False)
    groups = [Group.objects.create(name=f"Group {number}") for number in range(GROUPS)]
    study.groups.set(groups)
    people = [Person(email=f"{number}@example.org", group=groups[at]) for number, at in enumerate(company.group)]
    Person.objects.bulk_create(people)
    answers = []
    for prompt in range(PROMPTS):
        asked = PromptRow(turns=(f"Question {prompt}?",), prompt_id=str(prompt))
        answers += [AnswerRow(asked, str(model), (f"Answer {model}.",), "") for model in range(company.models)]
    store_bundle(study, Bundle(answers=answers), name="Answers")
    votes = []
    for turn in range(VOTES_EACH):
        if turn % REFIT_EVERY == 0:
            run_jobs(queues=[Queue.RANKINGS])
        for voter in company.voters:
            ballot = next_ballot(people[voter], study)
            left, right = (int(side.contestant.name) for side in (ballot.left, ballot.right))
            is_left = company.prefers(voter, left, right, int(ballot.prompt.external_id))
            cast_vote(ballot, "left" if is_left else "right")
            votes.append((voter, left, right, is_left))
    run_jobs(queues=[Queue.RANKINGS])
    study.refresh_from_db()
    model_of = {seat.colleague.person: int(seat.model.name) for seat in draw_plan(Results(study)).seats}
    return np.array([model_of[person] for person in people]), np.array(votes, np.intp).T


def by_each_groups_choix(company: Company, votes: Ints) -> Ints:
    """The baseline: each group gets the leader of a Bradley-Terry fit to its own votes."""
    given = np.zeros(PEOPLE, np.intp)
    for group in range(GROUPS):
        _, left, right, score = votes[:, company.group[votes[0]] == group]
        wins = win_matrix(left, right, score.astype(float), company.models)
        given[company.group == group] = choix.ilsr_pairwise_dense(wins, alpha=0.01).argmax()
    return given


def report(name: str, world: dict[str, float], play: Play, companies: int) -> None:
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + companies):
        company = Company.draw(seed, **world)
        given, votes = play(company)
        right = np.mean(given == company.right)
        baseline = by_each_groups_choix(company, votes)
        has_one = [len(set(each)) == 1 for each in (given, baseline)]
        rows.append((right, right >= 0.9, np.mean(baseline == company.right), *has_one))
    right, most, baseline_right, one, baseline_one = np.mean(rows, axis=0)
    if world["gap"]:
        found = f"right {right:.1%}, companies with 90% right {most:.0%}; by each group's choix {baseline_right:.1%}"
    else:
        found = f"one model {one:.1%}; by each group's choix {baseline_one:.1%}"
    print(f"  {name:36}{found}", flush=True)


def main(parts: list[str]) -> None:
    if "random" in parts:
        print(f"Random pairs, {RANDOM_COMPANIES} companies")
        for name, world in RANDOM_WORLDS.items():
            report(name, world, from_random_pairs, RANDOM_COMPANIES)
        report("identical, with prices", ALIKE, with_prices, RANDOM_COMPANIES)
    if "dealt" in parts:
        print(f"Dealt by the app, {DEALT_COMPANIES} companies")
        with scratch_installation():
            for name, world in DEALT_WORLDS.items():
                report(name, world, in_a_study, DEALT_COMPANIES)


if __name__ == "__main__":
    main(sys.argv[1:] or ["random", "dealt"])
