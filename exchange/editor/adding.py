"""Adding typed prompts to a study's set."""

from collections.abc import Sequence

from django.db import transaction

from accounts import audit
from accounts.models import Person
from exchange.editor.content import Content, check_text
from exchange.editor.locking import lock_to_add
from exchange.editor.tagging import topic_named
from exchange.editor.versions import newest_versions
from exchange.importing.storing.bundles import counted, refuse_while_undoing
from jobs.refusals import Refusal
from studies.models import Prompt, Study


class Duplicate(Refusal):
    def __init__(self, twin: Prompt) -> None:
        self.twin = twin
        if twin.retired_at:
            super().__init__(f"The study has this already, as prompt {twin.pk}, which is retired. Bring that one back.")
        else:
            super().__init__(f"The study has this already, as prompt {twin.pk}.")


def refuse_duplicate(study: Study, content: Content) -> None:
    if twin := newest_versions(study).filter(digest=content.digest).first():
        raise Duplicate(twin)


@transaction.atomic
def add_prompt(study: Study, content: Content, *, topic: str = "", reference: str = "", by: Person) -> Prompt:
    content.check()
    check_text(reference, "The reference answer")
    lock_to_add(study)
    refuse_duplicate(study, content)
    prompt = Prompt(study=study, topic=topic_named(study, topic), reference=reference)
    content.write_to(prompt)
    audit.record("prompts added", by=by, detail=f"1 prompt to {study.slug}")
    return prompt


def mark_new(study: Study, texts: Sequence[str]) -> list[bool]:
    """For each text, whether neither the study nor an earlier one of them has it."""
    known = set(newest_versions(study).values_list("digest", flat=True))
    marks = []
    for text in texts:
        digest = Prompt.digest_of([text])
        marks.append(digest not in known)
        known.add(digest)
    return marks


@transaction.atomic
def add_texts(study: Study, texts: Sequence[str], *, topic: str = "", by: Person) -> list[Prompt]:
    """A prompt of one turn for each that is new. The texts are as `split_prompts` gives them."""
    lock_to_add(study)
    new = [text for text, is_new in zip(texts, mark_new(study, texts), strict=True) if is_new]
    if len(new) < len(texts):
        refuse_while_undoing(study)
    if not new:
        return []
    label = topic_named(study, topic)
    prompts = [Prompt(study=study, turns=[text], digest=Prompt.digest_of([text]), topic=label) for text in new]
    audit.record("prompts added", by=by, detail=f"{counted({'prompts': len(new)})} to {study.slug}")
    Prompt.objects.bulk_create(prompts)
    newest = study.prompts.shared().order_by("-pk")[: len(prompts)]  # SQLite before 3.35 hands back no ids.
    return list(newest)[::-1]
