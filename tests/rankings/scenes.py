"""Simulated teams for the tests of reports."""

import io
import re

import numpy as np
from python_calamine import CalamineWorkbook

from accounts.models import Group
from scenes.making import make_person, signed_in
from studies.revisions import mark_changed
from voting.models import Vote
from voting.voters import voter_for


def text_of(person, path):
    reply = signed_in(person).get(f"/studies/demo/{path}")
    assert reply.status_code == 200
    return " ".join(re.sub("<[^>]+>", " ", reply.text).split())


def sheets(person, path):
    book = CalamineWorkbook.from_filelike(io.BytesIO(signed_in(person).get(f"/studies/demo/{path}").content))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def add_votes(study, person, favourites, *, count=12, **fields):
    """On every pair in turn and on both sides, always for the model that comes first in `favourites`."""
    voter = voter_for(person, study)
    # Not by id: on PostgreSQL that depends on which tests ran before.
    random = np.random.default_rng(list(person.email.encode()))
    models = [study.contestants.get(name=name) for name in favourites]
    pairs = [(a, b) for a in range(len(models)) for b in range(len(models)) if a != b]
    prompts = list(study.prompts.filter(is_private=False).order_by("pk"))
    votes = [
        Vote(
            **{"choice": "left" if a < b else "right", "prompt": prompts[random.integers(len(prompts))]} | fields,
            study=study,
            key=f"{voter.pk}-{voter.votes.count()}-{number}",
            voter=voter,
            source="person",
            left=models[a],
            right=models[b],
        )
        for number, (a, b) in enumerate((pairs * count)[:count])
    ]
    Vote.objects.bulk_create(votes)
    mark_changed(study.pk)
    return voter


def add_group(study, name, size, favourites, **options):
    group = Group.objects.create(name=name)
    people = [make_person(f"{name.lower()}-{number}", group=group) for number in range(size)]
    for person in people:
        add_votes(study, person, favourites, **options)
    return group, people
