"""A simulated company voting in a real study: the app deals, stores and refits. Import it once Django is set up.

It also runs on the code of version 1, which keeps a few of these calls in other modules.
"""

import random
from collections.abc import Sequence
from importlib import import_module

import numpy as np

from accounts.models import Group, Person
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from jobs.models import Job
from jobs.running import run_job
from rankings.loading import load_votes
from rankings.stats.table import VoteTable
from scenes.simulations.company import PEOPLE, Company
from studies.models import Study
from voting.voters import voter_for

_IS_VERSION_1 = "group_of" not in VoteTable.__dataclass_fields__
_making = import_module("tests.making" if _IS_VERSION_1 else "scenes.making")
_pairing = import_module("voting.pairing" if _IS_VERSION_1 else "voting.ballots.pairing")


class CompanyStudy:
    def __init__(self, company: Company, seed: int, *, with_groups: bool = True) -> None:
        random.seed(seed)
        _pairing._random = random.Random(seed)  # In use, nobody can predict its draws.
        self.company = company
        self.words = np.zeros(PEOPLE)  # Read so far, by each person.
        slug = f"company-{Study.objects.count()}"
        self.study = Study.objects.create(slug=slug, name="Simulated company")
        texts = company.texts
        rows = []
        for number, (prompt, answers) in enumerate(zip(texts.prompts, texts.answers, strict=True)):
            asked = PromptRow(turns=(prompt,), prompt_id=str(number))
            rows += [AnswerRow(asked, model, (text,), "") for model, text in zip(texts.models, answers, strict=True)]
        _making.store_bundle(self.study, Bundle(answers=rows), name="Koala")
        self._refit()
        self.groups = [Group.objects.create(name=f"{slug} {number}") for number in range(company.group.max() + 1)]
        self.people = []
        for number in range(PEOPLE):
            group = self.groups[company.group[number]] if with_groups else None
            self.people.append(Person.objects.create(email=f"{slug}-{number}@example.org", group=group))
        self.voters = [str(voter_for(person, self.study).pk) for person in self.people]
        self.models = [str(self.study.contestants.get(name=name).pk) for name in texts.models]
        answers = self.study.prompts.values_list("answers", "external_id", "answers__contestant")
        self._places = {pk: (int(prompt), self.models.index(str(model))) for pk, prompt, model in answers}

    def vote(self, each: int, *, people: Sequence[int] = range(PEOPLE), refit_every: int = 1) -> None:
        """These people vote once, the ranking job runs, and so on."""
        for done in range(1, each + 1):
            for number in people:
                self._vote_once(number, self.people[number])
            if done % refit_every == 0 or done == each:
                self._refit()

    def table(self) -> VoteTable:
        return load_votes(self.study).table

    def _vote_once(self, number: int, person: Person) -> None:
        ballot = _making.get_ballot(person, _making.deal_ballot(voter_for(person, self.study)).pk)
        prompt, left = self._places[ballot.left_id]
        _, right = self._places[ballot.right_id]
        self.words[number] += self.company.words(prompt, left, right)
        _making.cast_vote(ballot, "left" if self.company.prefers_left(number, prompt, left, right) else "right")

    def _refit(self) -> None:
        waiting = Job.objects.filter(kind="rankings.refresh", state=Job.State.QUEUED)
        for job in waiting:
            run_job(job.pk)
        self.study.refresh_from_db()
        assert self.study.snapshots.filter(revision=self.study.revision).exists(), "The ranking job did not run."
