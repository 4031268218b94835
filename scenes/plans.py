"""An adopted plan without the votes behind it, for whatever only follows one."""

from django.db import transaction

from plans.models import Adoption, Seating


@transaction.atomic
def adopt(study, everyones_model, *, by, groups=None, people=None):
    """`groups` and `people` map a group or a person to a model of their own."""
    adoption = Adoption.objects.create(study=study, adopted_by=by, votes=0)
    Seating.objects.create(adoption=adoption, model=everyones_model)
    for group, model in (groups or {}).items():
        Seating.objects.create(adoption=adoption, group_number=group.pk, model=model)
    for person, model in (people or {}).items():
        Seating.objects.create(adoption=adoption, person=person, model=model, is_override=True)
    return adoption
