from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.dispatch import receiver

from accounts.leavers import person_anonymised
from accounts.models import Person
from studies.contestants import retirement_changed
from studies.models import Contestant, Study
from studies.personal_reports import loosening_asked
from voting.models import Voter


class Instructions(models.Model):
    """What a person saved. Until they do, they are offered a draft, which follows their votes."""

    voter = models.OneToOneField(Voter, models.CASCADE, primary_key=True, related_name="+")
    text = models.TextField(blank=True)  # Empty if they want none.

    class Meta:
        verbose_name_plural = "instructions"

    def __str__(self) -> str:
        return f"Instructions of voter {self.voter_id}"


class Trial(models.Model):
    """One wording of someone's instructions, or one steered model, set against one plain model."""

    voter = models.ForeignKey(Voter, models.CASCADE, related_name="+")
    text = models.TextField()
    base = models.ForeignKey(Contestant, models.CASCADE, related_name="+", db_column="plain_id")  # Without them.
    variant = models.OneToOneField(Contestant, models.CASCADE, related_name="+")
    steered = models.ForeignKey(Contestant, models.CASCADE, null=True, related_name="+")  # What the variant copies.

    def __str__(self) -> str:
        return f"Trial {self.pk}"


@receiver(person_anonymised)
def forget(person: Person, **_: Any) -> None:
    Instructions.objects.filter(voter__person=person).delete()
    Trial.objects.filter(voter__person=person).delete()


@receiver(retirement_changed)
def retire_copies_alike(contestant: Contestant, **_: Any) -> None:
    """Or a test that is under way would go on calling a steered model that was retired."""
    copies = Trial.objects.filter(steered=contestant).values("variant")
    Contestant.objects.filter(pk__in=copies).update(retired_at=contestant.retired_at)


@receiver(loosening_asked)
def keep_private(study: Study, **_: Any) -> None:
    if Instructions.objects.filter(voter__study=study).exclude(text="").exists():
        raise ValidationError("People have saved instructions under this setting, so it can only be made stricter.")
