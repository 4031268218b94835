"""An admin's erasure of prompts from the set."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count

from accounts import audit
from accounts.models import Person
from exchange.editor import traces
from exchange.editor.chunks import in_chunks
from exchange.editor.locking import lock_to_change
from exchange.editor.versions import Chains
from exchange.importing.storing.bundles import counted
from exchange.importing.uploads.files import discard
from jobs.turns import write_paced
from studies.models import Prompt, Study
from studies.revisions import update_dealable_prompts
from voting.tasks.erasure import erase_texts

TEXTS_A_LOT = 5000  # Prompts and answers.
TEXTS_LIKE_A_FILE = 200


@dataclass
class Reach:
    """What erasing some prompts would touch."""

    other_versions: int
    others_in_use: int = 0  # Such as the correction of an earlier version that is to go.
    votes: int = 0
    shared_tasks: int = 0
    other_studies: Sequence[Study] = ()  # With one of the same texts, which stays there.


def foresee_erasure(study: Study, prompt_ids: Sequence[int]) -> Reach:
    everything = Chains(study).with_versions(prompt_ids)
    reach = Reach(other_versions=len(everything) - len(prompt_ids))
    other_studies = Study.objects.exclude(pk=study.pk)
    holders: set[int] = set()
    selected = set(prompt_ids)
    for ids in in_chunks(everything):
        prompts = study.prompts.filter(pk__in=ids)
        reach.others_in_use += len(set(prompts.in_play().values_list("pk", flat=True)) - selected)
        reach.votes += study.votes.counted().filter(prompt__in=ids).count()
        reach.shared_tasks += prompts.exclude(author=None).count()
        digests = prompts.exclude(digest="").values("digest")
        twins = Prompt.objects.shared().filter(study__in=other_studies, digest__in=digests)
        holders.update(twins.values_list("study", flat=True))
    reach.other_studies = list(other_studies.filter(pk__in=holders))
    return reach


def among_shared(study: Study, prompt_ids: Sequence[int]) -> list[int]:
    """Those of the ids that are the study's prompts, and neither private nor erased."""
    wanted = set(prompt_ids)
    return [pk for pk in study.prompts.shared().order_by("pk").values_list("pk", flat=True) if pk in wanted]


def erase_prompts(study: Study, prompt_ids: Sequence[int], *, with_versions: bool = True, by: Person) -> int:
    """Returns how many were erased, counting each version. Safe to repeat.

    Many go in lots, between people's votes. After a crash each prompt is either wholly erased or still listed.
    """
    lots = _in_lots(among_shared(study, prompt_ids))
    if lots:
        for upload in traces.waiting_uploads(study):  # Their files are too big to go with the first lot.
            discard(upload)
    erased = []
    write_paced(lots, lambda lot: erased.append(_erase_lot(study, lot, with_versions=with_versions, by=by)))
    return sum(erased)


def _in_lots(prompt_ids: Sequence[int]) -> list[list[int]]:
    lots: list[list[int]] = []
    room = 0
    for ids in in_chunks(prompt_ids):
        prompts = Prompt.objects.filter(pk__in=ids).annotate(answered=Count("answers")).order_by("pk")
        for pk, answers, has_files in prompts.values_list("pk", "answered", "has_files"):
            if room <= 0:
                lots.append([])
                room = TEXTS_A_LOT
            lots[-1].append(pk)
            room -= 1 + answers + (TEXTS_LIKE_A_FILE if has_files else 0)
    return lots


@transaction.atomic
def _erase_lot(study: Study, prompt_ids: Sequence[int], *, with_versions: bool, by: Person) -> int:
    lock_to_change(study)
    chains = Chains(study)
    doomed = among_shared(study, prompt_ids)
    if with_versions:
        doomed = chains.with_versions(doomed)
    if not doomed:
        return 0
    quoted = traces.words_in_topic_names(study, doomed)
    for ids in in_chunks(doomed):
        erase_texts(study.pk, ids)
        traces.forget_judges_errors(ids)
    _return_file_ids(study, doomed)
    chains.unlink(doomed)
    traces.rename_topics(study, quoted)
    traces.forget_run_errors(study.pk)
    traces.discard_uploads(study)
    audit.record("prompts erased", by=by, detail=f"{counted({'prompts': len(doomed)})} in {study.slug}")
    update_dealable_prompts(study.pk, [])
    return len(doomed)


def _return_file_ids(study: Study, erased_ids: Sequence[int]) -> None:
    """An imported prompt that was corrected in place left its id with the correction.

    Once the imported text is erased, the id must name that text again, or the same file would bring it back.
    """
    for ids in in_chunks(erased_ids):
        imported = study.prompts.filter(pk__in=ids, external_id="").exclude(batch=None)
        for correction in study.prompts.shared().filter(previous_version__in=imported).exclude(external_id=""):
            study.prompts.filter(pk=correction.pk).update(external_id="")
            imported.filter(later_versions=correction).update(external_id=correction.external_id)
