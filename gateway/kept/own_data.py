"""A person's kept requests, for the download of their own data."""

from collections.abc import Iterator

from accounts.models import Person
from exchange.exports.tables import Row
from gateway.kept.models import KeptRequest
from providers.conversations import PicturePart


def kept_records(person: Person) -> Iterator[Row]:
    """Each is read when its turn comes, so that their pictures are never all held at once."""
    theirs = KeptRequest.objects.filter(person=person).on_offer()
    for pk in list(theirs.values_list("pk", flat=True)):
        if kept := theirs.select_related("study").filter(pk=pk).first():
            yield _record(kept)


def _record(kept: KeptRequest) -> Row:
    pictures = [PicturePart(picture.media_type, bytes(picture.content)) for picture in kept.pictures.all()]
    return {
        "type": "kept_request",
        "study": kept.study.slug,
        "time": kept.sent_at,
        "prompt": kept.text,
        "system": kept.system or None,
        "context": kept.earlier or None,
        "tools": kept.tools or None,
        "pictures": [picture.to_json()["image_url"]["url"] for picture in pictures] or None,
    }
