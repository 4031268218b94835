"""A person's two switches: their saved instructions, and keeping their requests."""

from gateway.models import Preferences


def preferences_of(person_id: int, study_id: int) -> Preferences:
    saved = Preferences.objects.filter(person=person_id, study=study_id).first()
    return saved or Preferences(person_id=person_id, study_id=study_id)


def set_preferences(person_id: int, study_id: int, **switches: bool) -> None:
    """Switches that are not named stay as they are."""
    Preferences.objects.update_or_create(person_id=person_id, study_id=study_id, defaults=switches)
