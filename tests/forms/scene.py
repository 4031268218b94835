"""One study in which every form has something to do. No job calls a model here."""

from django.core.files.base import ContentFile

from accounts.models import Group
from exchange.importing.storing.bundles import store_bundle
from exchange.importing.uploads.files import keep
from exchange.importing.uploads.processing import start
from exchange.readers.records import Bundle, VoteRow, Winner
from jobs.models import Job
from judges.editing import add_judge
from scenes.making import MODELS, make_person, make_study, next_ballot, vote_for
from studies.contestants import add_contestant
from studies.models import Answer, Call, Endpoint, Reply, Status
from voting.ballots.casting import cast_vote, get_ballot
from voting.models import Ballot, Battle
from voting.tasks.battles import start_task
from voting.voters import voter_for

PASSWORD = "a long test passphrase"
BASE_URL = "http://models.invalid/v1"


class Scene:
    def __init__(self):
        self.admin = make_person("admin", "admin")
        self.admin.set_password(PASSWORD)
        self.admin.save()
        self.member = make_person("member")
        self.group = Group.objects.create(name="Support")
        self.study = make_study()
        vote_for(self.admin, self.study, MODELS, times=2)
        self.voter = voter_for(self.admin, self.study)
        self.endpoint = Endpoint.objects.create(name="Server", base_url=BASE_URL)
        self.live = [add_contestant(self.study, name, endpoint=self.endpoint, model_id=name) for name in "wxyz"]
        Call.objects.create(study=self.study, contestant=self.live[0], purpose="own_task", status="complete")
        self.judge = add_judge(self.study, "Referee", "language", by=None, endpoint=self.endpoint, model_id="m")

    def open_ballot(self):
        return next_ballot(self.admin, self.study)

    def voted_ballot(self):
        ballot = self.open_ballot()
        cast_vote(ballot, "left")
        return ballot

    def task(self):
        return start_task(self.voter, "Draft a note")

    def stopped_task(self):
        ballot = self.task()
        Battle.objects.update(state=Battle.State.STOPPED)
        Job.objects.update(state=Job.State.DONE)
        return ballot

    def answered_task(self):
        ballot = self.task()
        finish_answers()
        return ballot

    def voted_task(self):
        ballot = self.answered_task()
        cast_vote(get_ballot(self.admin, ballot.pk), "left")
        return ballot

    def imported(self):
        """The import's id."""
        vote = VoteRow(*MODELS[:2], Winner.TIE, key="imported", where="", voter="Imported voter")
        return store_bundle(self.study, Bundle(votes=[vote]), name="votes").batch_id

    def previewed_upload(self):
        upload = keep(self.study, [prompts_file()], {}, by=self.admin)
        start(upload, confirmed=False)
        return upload

    def topic(self, name):
        return self.study.topics.create(name=name)


def prompts_file():
    return ContentFile(b"prompt\nHello?\n", name="prompts.csv")


def finish_answers():
    """Store what a worker would, for every own task that is being answered."""
    for ballot in Ballot.objects.filter(battle__state=Battle.State.WRITING):
        turns = len(ballot.prompt.turns)
        for answer in (ballot.left, ballot.right):
            Reply.objects.create(answer=answer, turn=turns, status=Status.COMPLETE, text="A note.", length=7)
            Answer.objects.filter(pk=answer.pk).update(status=Status.COMPLETE, usable_turns=turns)
        Ballot.objects.filter(pk=ballot.pk).update(turns=turns)
    Battle.objects.update(state=Battle.State.READY)
    Job.objects.update(state=Job.State.DONE)
