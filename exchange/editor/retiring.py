"""Taking prompts out of use, and bringing them back."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from exchange.editor.chunks import in_chunks
from exchange.editor.locking import lock_to_change
from exchange.editor.versions import newest_versions
from exchange.importing.storing.bundles import counted
from studies.models import Study
from studies.revisions import update_dealable_prompts


@transaction.atomic
def set_retired(study: Study, prompt_ids: Sequence[int], retired: bool, *, by: Person) -> int:
    """Returns how many changed. A version that has been replaced stays retired."""
    lock_to_change(study)
    to_change = newest_versions(study).filter(retired_at__isnull=retired)
    retired_at = timezone.now() if retired else None
    count = 0
    for ids in in_chunks(prompt_ids):
        count += to_change.filter(pk__in=ids).update(retired_at=retired_at)
    if count:
        action = "prompts retired" if retired else "prompts brought back"
        audit.record(action, by=by, detail=f"{counted({'prompts': count})} in {study.slug}")
        update_dealable_prompts(study.pk)
    return count
