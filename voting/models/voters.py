from django.db import models
from django.db.models import Q

from accounts.models import Group, Person
from studies.models import Study
from voting.models.topic_limits import TopicLimits


class Voter(models.Model):
    """Whoever casts votes in one study."""

    class Kind(models.TextChoices):
        MEMBER = "member"
        IMPORTED = "imported"
        SIMULATED = "simulated"
        JUDGE = "judge"

    study = models.ForeignKey(Study, models.CASCADE, related_name="voters")
    kind = models.CharField(max_length=10, choices=Kind)
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="voters")  # Members only.
    name = models.CharField(max_length=200, blank=True)  # Everyone else.
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="+")  # From a file. Members have none.
    # Set while the study is closed, and read through voting.membership. No foreign key, so it outlives the group.
    group_at_close = models.PositiveBigIntegerField(null=True)
    group_name_at_close = models.CharField(max_length=80, blank=True, default="")
    gives_head_start = models.BooleanField(default=False)  # The one judge whose verdicts the rankings may lean on.
    # The member whose votes these are. The votes themselves stay put, so that an admin can unlink them again.
    linked_to = models.ForeignKey("self", models.SET_NULL, null=True, related_name="aliases")
    shares_report = models.BooleanField(default=False)  # Their choice, where the study leaves it to them.
    votes_cast = models.IntegerField(default=0)  # A member's ranked votes, so that no ballot has to count them.
    linked_votes = models.IntegerField(default=0)  # The same for the voters who are linked to them.
    saw_all_at_pairs_revision = models.PositiveBigIntegerField(null=True)  # The study's, when no prompt was new.
    last_final_vote = models.PositiveBigIntegerField(null=True)  # The id of their last one when they saw results.
    is_in_round = models.BooleanField(default=False)  # Their study is voting in one. If not, dealing never looks.
    excluded_at = models.DateTimeField(null=True)  # From the team's result; their own ranking stays.
    excluded_reason = models.CharField(max_length=200, blank=True)

    topic_limits: TopicLimits | None = None  # No column. Read it through `voting.queries.topic_limits`, which fills it.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "person"], name="one_voter_per_person"),
            models.UniqueConstraint(
                fields=["study", "kind", "name"], condition=Q(person=None), name="one_voter_per_name"
            ),
            models.CheckConstraint(
                condition=Q(kind="member", person__isnull=False) | (~Q(kind="member") & Q(person=None)),
                name="only_members_are_people",
            ),
            models.UniqueConstraint(fields=["study"], condition=Q(gives_head_start=True), name="one_head_start"),
        ]

    def __str__(self) -> str:
        return str(self.person) if self.person else self.name or "Unnamed voters"
