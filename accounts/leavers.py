"""Removing what identifies someone who has left. Their votes stay, so no ranking changes."""

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from accounts.people import set_active

# Sent inside the transaction, with `person` and their former `email`. Each app above removes what it holds of theirs.
person_anonymised = Signal()


@transaction.atomic
def anonymise(person: Person, *, by: Person | None) -> None:
    set_active(person, False, by=by)
    email = person.email
    person.name = f"Former colleague {person.pk}"
    person.email = f"former-{person.pk}@anonymised.invalid"
    person.last_login = None
    person.anonymised_at = timezone.now()
    person.set_unusable_password()
    person.save()
    person.tokens.all().delete()
    SocialAccount.objects.filter(user=person).delete()
    EmailAddress.objects.filter(user=person).delete()
    person_anonymised.send(Person, person=person, email=email)
    audit.record("person anonymised", by=by, person=person)
