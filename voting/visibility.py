"""Who may see which vote. Every page, sheet, export and route asks here, and may show less but never more.

Whether someone may open a study or its results at all is for `studies.access` to say.

Whose votes. A member *oversees* only themselves, a manager also the groups that they manage (everyone, if they have
none), and an admin everyone. That shows a person's name, group and number of votes. A reader *reads* those of them
whose report they may open: all, unless the study withholds reports (voting.withholding), and then only themselves and
those who have opted in. Exports list only those voters. Where reports are withheld, so do lists of single votes:
without a name, a vote's prompt or its place in the list could still say whose it is.

Which parts of a vote, in `Viewer.visible_parts`:

    Part               Of the reader's own ballot    Of any other vote
    the voter's name   always                        if the reader reads the voter
    the two models     once revealed                 always
    the answers        once revealed                 to admins; to everyone once the study closes
    the reasons        always                        unless the reader may still be dealt a ballot
    the comment        always                        as the reasons, and only if the reader reads the voter
    the prompt         always                        unless it has reasons and the reader may still be dealt a ballot

"More concise" beside a prompt and a winner says which answer is whose. Reasons are also counted for each pair of
models, so a vote that has them keeps its prompt and topic back too: otherwise two views could be joined.

A private task's prompt and answers, and the comment on any own task, are only in their author's export of their own
data. Not even a `FullRecord` has them.

Counts and rankings. While a reader *is blind*, counts by model leave out their own votes, since a count that rose
would say what their last ballot held. Counts, and the rankings of a topic, a group or a period, are withheld where they
would be as good as the report of one colleague whom the reader does not read. So is a prediction from a group. Where
reports are withheld, such a ranking also needs `GROUP_FLOOR` voters, and a model that comes later is in no result until
enough people have voted on it. One exception: the ranking routes give every reader the `votes` of each model, which is
a released field.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from django.core.exceptions import PermissionDenied
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from accounts import audit
from accounts.models import Person
from studies.access import takes_part
from studies.models import Contestant, Study
from voting.cover import COVER_VOTES, CROWD
from voting.membership import Membership
from voting.models import Ballot, Vote, Voter
from voting.withholding import is_under_floor, keeps_team_back, withheld_voters, withholds_reports

_WHO_MAY_OPEN: dict[str, str] = {
    Study.PersonalReports.MANAGERS: "Only this person, their manager and admins can open their report.",
    Study.PersonalReports.OPT_IN: "In this study, a report is open only to its person and, if they choose to share it, "
    "to their manager and admins.",
    Study.PersonalReports.PRIVATE: "This study keeps personal reports private. Only this person can open theirs.",
}


@dataclass(frozen=True)
class VisibleParts:
    """Which parts of one vote a reader is shown. Its outcome always is."""

    voter: bool = True
    models: bool = True
    prompt_id: bool = True  # And its topic, which may have no other prompt.
    prompt: bool = True
    answers: bool = True
    reasons: bool = True
    comment: bool = True


_OUTCOME_ALONE = VisibleParts(voter=False, prompt_id=False, prompt=False, answers=False, reasons=False, comment=False)


def readable_groups(reader: Person) -> list[int] | None:
    """The groups whose people `reader` oversees; None stands for everyone."""
    if reader.is_admin:
        return None
    if not reader.reads_reports:
        return []
    return list(reader.managed_groups.values_list("pk", flat=True)) or None


def is_revealed(ballot: Ballot, study: Study) -> bool:
    """Whether the ballot's voter may know its models."""
    if ballot.state != Ballot.State.VOTED:
        return False
    return ballot.revealed_at is not None or not study.is_open


class Viewer:
    """One person looking at one study. Stored results name voters by id alone; names and permissions are today's."""

    def __init__(self, study: Study, reader: Person) -> None:
        self.study = study
        self.reader = reader
        self.groups = readable_groups(reader)
        self.membership = Membership(study)
        self.withholds_reports = withholds_reports(study)

    # Whose votes

    @cached_property
    def voters(self) -> dict[int, Voter]:
        return _find_owners(self.study)

    @cached_property
    def own(self) -> Voter | None:
        return self.study.voters.filter(person=self.reader).first()

    @property
    def own_group(self) -> int | None:
        return self.membership.of_person(self.reader)

    def oversees_person(self, person: Person | None) -> bool:
        """Whether the reader may see how many votes they have cast. None is a voter without an account or a group."""
        if self.groups is None or person == self.reader:
            return True
        return person is not None and person.group_id in self.groups

    def oversees(self, voter_id: int | str) -> bool:
        if self.groups is None:
            return True
        voter = self.voters.get(int(voter_id))
        return voter is not None and self.oversees_person(voter.person)

    @property
    def reads_everyone(self) -> bool:
        return self.groups is None and not self.withholds_reports

    def reads_person(self, person: Person | None) -> bool:
        """Whether the reader may see how they voted, and what is found or predicted from that."""
        if not self.oversees_person(person):
            return False
        if not self.withholds_reports or person == self.reader:
            return True
        return person is not None and person.pk in self._people_who_share

    def reads(self, voter_id: int | str) -> bool:
        if self.reads_everyone:
            return True
        voter = self.voters.get(int(voter_id))
        if voter and voter.kind == Voter.Kind.JUDGE:
            return self.groups is None
        return voter is not None and self.reads_person(voter.person)

    @property
    def readable_voters(self) -> dict[int, Voter]:
        return {pk: owner for pk, owner in self.voters.items() if self.reads(pk)}

    def readable_people(self, people: QuerySet[Person]) -> QuerySet[Person]:
        """`reads_person` as a filter."""
        is_reader = Q(pk=self.reader.pk)
        if self.groups is not None:
            people = people.filter(is_reader | Q(group__in=self.groups))
        if self.withholds_reports:
            people = people.filter(is_reader | Q(pk__in=self._people_who_share))
        return people

    @cached_property
    def _people_who_share(self) -> set[int]:
        withheld = withheld_voters(self.study)
        return {voter.person_id for pk, voter in self.voters.items() if voter.person_id and pk not in withheld}

    def require_report(self, person: Person | None) -> None:
        """The refusal is the same for everyone, so it tells neither who has an account nor what they chose."""
        if not self.reads_person(person):
            raise PermissionDenied(_WHO_MAY_OPEN[self.study.personal_reports])

    def open_report(self, subject: Voter | Person) -> None:
        """Call it before showing one person's report. It refuses, or else audits the visit."""
        person = subject.person if isinstance(subject, Voter) else subject
        self.require_report(person)
        if person != self.reader:
            detail = self.study.slug if person else f"voter {subject.pk} of {self.study.slug}"
            audit.record_visit("report opened", by=self.reader, person=person, detail=detail)

    def open_reports(self, people: Iterable[Person]) -> None:
        """The same for a list that holds each one's report. Several people make one entry."""
        others = [person for person in people if person != self.reader]
        for person in others:
            self.require_report(person)
        if len(others) == 1:
            self.open_report(others[0])
        elif others:
            audit.record_visit("reports listed", by=self.reader, detail=self.study.slug)

    @property
    def readable(self) -> list[int] | None:
        """The ids of the voters whom the reader reads; None stands for everyone."""
        return None if self.reads_everyone else list(self.readable_voters)

    def name(self, voter_id: int | str) -> str:
        return str(self.voters.get(int(voter_id), "Removed voter"))

    def group_name(self, voter_id: int | str) -> str:
        voter = self.voters.get(int(voter_id))
        return self.membership.name(self.membership.of_voter(voter.pk)) if voter else ""

    def sees_why_excluded(self, voter_id: int) -> bool:
        """The reason is an admin's words, which may say how they voted."""
        return self.reader.reads_reports and self.reads(voter_id)

    def may_exclude(self, voter_id: int) -> bool:
        """The counts with and without someone differ by exactly their votes."""
        return self.reader.is_admin and self.reads(voter_id)

    # Which parts of a vote

    @property
    def sees_answers(self) -> bool:
        """Under their models' names. Admins load the answers themselves, so nothing is gained by hiding them."""
        return self.reader.is_admin or not self.study.is_open

    @cached_property
    def sees_explanations(self) -> bool:
        """Other people's reasons and comments, which describe answers that may yet be dealt to the reader."""
        return self.sees_answers or not takes_part(self.reader, self.study)

    def visible_parts(self, vote: Vote) -> VisibleParts:
        return _without_private_text(self._parts_that_keep_blind(vote), vote)

    def visible_parts_in_own_data(self, vote: Vote) -> VisibleParts:
        """Of a vote of the reader's, in the one place that gives them their private text."""
        parts = self._parts_that_keep_blind(vote)
        prompt = vote.prompt
        is_anothers = prompt and prompt.is_private and prompt.author_id != self.reader.pk
        if is_anothers or (prompt and prompt.erased_at):
            return replace(parts, prompt=False, answers=False)
        return parts

    def sees_models_in_ledger(self, voter_id: int, key: str) -> bool:
        """For a frozen report's list of votes, which may still hold one that has been undone since."""
        return voter_id != self.blind_voter_id and key not in self._unrevealed_keys

    def _parts_that_keep_blind(self, vote: Vote) -> VisibleParts:
        owner = self.voters.get(vote.voter_id)
        is_own = owner is not None and owner.person == self.reader
        if is_own and vote.ballot:
            # Not even the answers before the reveal: unlike those on the ballot, they may name their author.
            revealed = is_revealed(vote.ballot, self.study)
            return VisibleParts(models=revealed, answers=revealed)
        reads_voter = self.reads(vote.voter_id)
        if self.withholds_reports and not reads_voter:
            return _OUTCOME_ALONE
        shows_explanation = is_own or self.sees_explanations
        shows_prompt = self.sees_explanations or not vote.reasons
        return VisibleParts(
            voter=reads_voter,
            prompt_id=shows_prompt,
            prompt=shows_prompt,
            answers=self.sees_answers,
            reasons=shows_explanation,
            comment=shows_explanation and reads_voter,
        )

    @cached_property
    def _unrevealed_keys(self) -> set[str]:
        if not (self.study.is_open and self.own):
            return set()
        unrevealed = self.own.votes.filter(ballot__isnull=False, ballot__revealed_at=None)
        return set(unrevealed.values_list("key", flat=True))

    # Counts and rankings

    @cached_property
    def is_blind(self) -> bool:
        """Whether the reader has voted on pairs whose models they may not know yet."""
        if not (self.study.is_open and self.own):
            return False
        return self.own.ballots.filter(state=Ballot.State.VOTED, revealed_at=None).exists()

    @property
    def blind_voter_id(self) -> int | None:
        return self.own.pk if self.own and self.is_blind else None

    def countable_votes(self) -> QuerySet[Vote]:
        """The team's votes that may be counted by model for this reader, at this moment."""
        votes = team_votes(self.study)
        if self.is_team_one_colleague:
            return votes.none()
        if not self.is_blind:
            return votes
        own_voters = self.study.voters.filter(Q(pk=self.blind_voter_id) | Q(linked_to=self.blind_voter_id))
        return votes.exclude(voter__in=own_voters)

    def listable(self, votes: QuerySet[Vote]) -> QuerySet[Vote]:
        """Those of the countable `votes` that may also be shown one by one."""
        return votes.filter(voter__in=self.readable) if self.withholds_reports else votes

    def shows_one_colleague(self, voter_ids: Iterable[int | str]) -> bool:
        """Whether counts of these voters' votes, less those that the reader may read, would be one person's."""
        return len(self.strangers_among(voter_ids)) == 1

    @cached_property
    def is_team_one_colleague(self) -> bool:
        """`shows_one_colleague` for the votes as they stand, which a stored result may be behind."""
        return not self.reads_everyone and self.shows_one_colleague(team_voters(self.study))

    def sees_filtered_ranking(
        self, *, group: int | None, inside: Mapping[str, int], outside: Mapping[str, int]
    ) -> bool:
        """False if the ranking would be as good as a colleague's own. Both mappings hold votes by voter id.

        `outside` is the rest of the team, whom a group's ranking could expose by subtraction from the team's.
        """
        if self.reads_everyone:
            return True
        if group and is_under_floor(self.study, len(inside)):
            return False
        if group and not self.strangers_among(inside):
            # Or "no votes" would tell a member who has not voted.
            return self.groups is None or group in self.groups
        if not self._hides_each_stranger(inside):
            return False
        return not (group and self.shows_one_colleague(outside))

    def could_subtract_groups(self, *, group: int | None, inside: Iterable[str], ungrouped: Iterable[str]) -> bool:
        """Whether the team's ranking less those of all groups, this one among them, would be one colleague's.

        Keeping back the others is enough, so a reader's own group never counts. Nor does one whose every voter
        they may read, since its ranking is the mean of those people's.
        """
        if group == self.own_group or not self.strangers_among(inside):
            return False
        return self.shows_one_colleague(ungrouped)

    def sees_topic_ranking(self, votes_by_voter: Mapping[str, int]) -> bool:
        """Where it stands among other topics', it is kept back for the same reasons as on its own page."""
        return self._hides_each_stranger(votes_by_voter) and not self.could_pick_out_own_ballot(votes_by_voter)

    def could_pick_out_own_ballot(self, votes_by_voter: Mapping[str, int]) -> bool:
        """Whether a ranking has so few votes that it would give away the models on a ballot of the reader's."""
        return sum(votes_by_voter.values()) < COVER_VOTES and str(self.blind_voter_id) in votes_by_voter

    def _hides_each_stranger(self, votes_by_voter: Mapping[str, int]) -> bool:
        strangers = self.strangers_among(votes_by_voter)
        if not strangers:
            return True
        cover = [voter for voter in strangers if votes_by_voter[str(voter)] >= COVER_VOTES]
        return len(cover) >= CROWD and not is_under_floor(self.study, len(votes_by_voter))

    def strangers_among(self, voter_ids: Iterable[int | str]) -> list[int | str]:
        return [voter_id for voter_id in voter_ids if not self.reads(voter_id)]


class FullRecord:
    """What the commands and an admin's exports hold: votes whole, so that they can be imported again.

    Those of withheld people are left out, except the admin's own.
    """

    is_blind = False
    sees_answers = True

    def __init__(self, study: Study, admin: Person | None = None) -> None:
        self.study = study
        self.admin = admin

    @property
    def readable_voters(self) -> dict[int, Voter]:
        if self.admin:
            return Viewer(self.study, self.admin).readable_voters
        withheld = withheld_voters(self.study)
        return {pk: owner for pk, owner in _find_owners(self.study).items() if pk not in withheld}

    @cached_property
    def is_team_one_colleague(self) -> bool:
        """Whether the team's counts, less the votes in this record, would be one person's."""
        return withholds_reports(self.study) and len(team_voters(self.study) - self.readable_voters.keys()) == 1

    def countable_votes(self) -> QuerySet[Vote]:
        votes = team_votes(self.study)
        return votes.none() if self.is_team_one_colleague else votes

    def visible_parts(self, vote: Vote) -> VisibleParts:
        return _without_private_text(VisibleParts(), vote)


Exporter = Viewer | FullRecord


def exporter_for(study: Study, reader: Person | None) -> Exporter:
    """`reader` is None on the command line."""
    if reader is None or reader.is_admin:
        return FullRecord(study, reader)
    return Viewer(study, reader)


def team_votes(study: Study) -> QuerySet[Vote]:
    """The votes that count for the team."""
    votes = _votes_of_included(study)
    kept_back = models_kept_back(study)
    return votes.exclude(on_models(kept_back)) if kept_back else votes


def models_kept_back(study: Study) -> list[Contestant]:
    """Those that came after voting began, and whose votes are in no result yet.

    Where reports are withheld, all that a page said of such a model would be how its first voter had voted.
    """
    if not withholds_reports(study):
        return []
    votes = _votes_of_included(study)
    stored_at = Coalesce("batch__created_at", "cast_at")
    first_vote = votes.filter(voter=OuterRef("pk")).order_by("pk").values(at=stored_at)[:1]
    starts = study.voters.annotate(at=Subquery(first_vote)).exclude(at=None).order_by("at").values_list("at", flat=True)
    began_at = starts[CROWD - 1 :].first()
    if not began_at:
        return []
    later = study.contestants.shared().filter(created_at__gt=began_at)
    return [model for model in later if not _hides_each_voter(votes.filter(on_models([model])))]


def _hides_each_voter(votes: QuerySet[Vote]) -> bool:
    """A file's votes arrive all at once, so it has no first voter."""
    if votes.filter(source=Vote.Source.IMPORT).exists():
        return True
    return votes.values("voter").annotate(cast=Count("pk")).filter(cast__gte=COVER_VOTES).count() >= CROWD


def on_models(models: list[Contestant]) -> Q:
    return Q(left__in=models) | Q(right__in=models)


def _votes_of_included(study: Study) -> QuerySet[Vote]:
    counts_itself = Q(linked_to=None, excluded_at=None)
    counts_for_member = Q(linked_to__isnull=False, linked_to__excluded_at=None)
    return study.votes.ranked().filter(voter__in=study.voters.filter(counts_itself | counts_for_member))


def team_voters(study: Study) -> set[int]:
    """The ids of the voters whose votes count for the team. Linked ones are given as their member."""
    their_votes = team_votes(study).filter(voter=OuterRef("pk"))
    voted = study.voters.filter(Exists(their_votes))
    return {linked_to or pk for pk, linked_to in voted.values_list("pk", "linked_to")}


def is_team_kept_back(study: Study) -> bool:
    """`keeps_team_back` for the votes as they stand."""
    return withholds_reports(study) and keeps_team_back(study, len(team_voters(study)))


def natural_order(name: str) -> str:
    """Imported voters are often numbered, and 2 belongs before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold())


def _find_owners(study: Study) -> dict[int, Voter]:
    """By voter id, the voter whom its votes count for: itself, or the member to whom it is linked."""
    voters = study.voters.select_related("person").in_bulk()
    return {pk: voters[voter.linked_to_id or pk] for pk, voter in voters.items()}


def _without_private_text(parts: VisibleParts, vote: Vote) -> VisibleParts:
    if vote.prompt and vote.prompt.is_private:
        return replace(parts, prompt=False, answers=False, comment=False)
    if vote.prompt and vote.prompt.erased_at:
        parts = replace(parts, prompt=False, answers=False)
    if vote.ballot and vote.ballot.kind != Ballot.Kind.PROMPT_SET:
        # What someone wrote about their own task stays theirs, even if they share the task later.
        parts = replace(parts, comment=False)
    return parts
