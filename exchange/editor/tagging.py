"""Giving prompts a topic."""

from collections.abc import Sequence

from django.db import transaction

from exchange.editor.chunks import in_chunks
from exchange.editor.content import check_text
from exchange.editor.locking import lock_to_add
from rankings.topics.placements import MAX_NAME
from studies.models import Study, Topic, name_key
from studies.revisions import mark_changed, update_dealable_prompts


def topic_named(study: Study, name: str) -> Topic | None:
    """It is made if need be. None for an empty name."""
    name = " ".join(name.split())
    check_text(name, "The topic", most=MAX_NAME)
    if not name:
        return None
    for topic in study.topics.all():
        if name_key(topic.name) == name_key(name):
            return topic
    return study.topics.get_or_create(name=name)[0]


@transaction.atomic
def tag_prompts(study: Study, prompt_ids: Sequence[int], name: str) -> Topic | None:
    """Their votes then count under that topic. An empty name leaves it to Palate to place them."""
    lock_to_add(study)
    topic = topic_named(study, name)
    moved = 0
    for ids in in_chunks(prompt_ids):
        moved += study.prompts.shared().filter(pk__in=ids).exclude(topic=topic).update(topic=topic)
    if moved:
        update_dealable_prompts(study.pk, [])  # Someone who had seen all of their own topics may now have more.
        mark_changed(study.pk)
    return topic
