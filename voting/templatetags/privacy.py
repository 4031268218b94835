from dataclasses import dataclass

from django import template

from accounts.models import Person
from studies.access import takes_part
from studies.models import Contestant, Study
from voting import consent, withholding
from voting.visibility import is_team_kept_back, models_kept_back

register = template.Library()
register.filter(withholding.withholds_reports)
register.filter(is_team_kept_back)


@dataclass(frozen=True)
class Readers:
    """Who sees one person's votes and result."""

    words: str
    is_shared: bool
    may_choose: bool


@register.simple_tag
def readers_of(person: Person, study: Study) -> Readers:
    is_shared = consent.shares_report(person, study)
    may_choose = is_shared or (consent.offers_choice(study) and takes_part(person, study))
    return Readers(consent.describe_readers(study, is_shared=is_shared), is_shared, may_choose)


@register.filter
def awaiting_voters(study: Study) -> list[Contestant]:
    """The models that are kept back, and can still be voted on."""
    return [model for model in models_kept_back(study) if not model.retired_at]


@register.filter
def comment_hint(study: Study) -> str:
    if not withholding.withholds_reports(study):
        return "A comment. Managers can read it."
    if consent.offers_choice(study):
        return "A comment. Managers can read it only if you share your result."
    return "A note to yourself. Nobody else can read it."
