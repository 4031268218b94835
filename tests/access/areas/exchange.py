"""Files in and out, tokens, and the API's own pages."""

from django.core.files.base import ContentFile

from accounts.tokens import issue_token
from exchange.importing.storing.bundles import store_bundle
from exchange.importing.uploads.files import keep
from exchange.importing.uploads.processing import start
from exchange.readers.records import Bundle, VoteRow, Winner
from scenes.making import MODELS
from tests.access.roles import ADMIN, IN_STUDY, OWNER, PUBLIC, SIGNED_IN

ROUTES = {
    "add_example": ADMIN,
    "upload": ADMIN,
    "preview": ADMIN,
    "discard_upload": ADMIN,
    "imports": ADMIN,
    "undo_import": ADMIN,
    "browse_prompts": ADMIN,
    "read_prompt": ADMIN,
    "imported_voters": ADMIN,
    "link_voter": ADMIN,
    "exports": IN_STUDY,
    "export": IN_STUDY,
    "own_data": SIGNED_IN,
    "export_own_data": SIGNED_IN,
    "tokens": SIGNED_IN,
    "revoke_token": OWNER,
    # Everyone lists studies and only admins create them, which tests/exchange/importing/test_api.py checks.
    "api:studies": SIGNED_IN,
    "api:read_study": IN_STUDY,
    "api:close_study": ADMIN,
    "api:reopen_study": ADMIN,
    "api:models": ADMIN,
    "api:retire_model": ADMIN,
    "api:restore_model": ADMIN,
    "api:imports": ADMIN,
    "api:undo_import": ADMIN,
    "api:upload": ADMIN,
    "api:confirm_upload": ADMIN,
    "api:export": IN_STUDY,
    "api:export_own_data": SIGNED_IN,
    "api:openapi-json": PUBLIC,
    "api:openapi-view": PUBLIC,
    "api:api-root": set(),
}

BODIES = {"api:models": {"name": "New", "base_url": "http://127.0.0.1:9/v1", "model_id": "new"}}


def furnish(scene):
    study, member = scene.study, scene.people["member"]
    vote = VoteRow(*MODELS[:2], Winner.TIE, key="imported", where="", voter="Imported voter")
    stored = store_bundle(study, Bundle(votes=[vote]), name="votes")
    upload = keep(study, [ContentFile(b"prompt\nHello?\n", name="prompts.csv")], {}, by=scene.people["admin"])
    start(upload, confirmed=False)
    issue_token(member, name="script")
    scene.arguments |= {
        "upload_id": upload.pk,
        "import_id": stored.batch_id,
        "read_prompt/pk": study.prompts.filter(is_private=False).first().pk,
        "link_voter/pk": study.voters.get(name="Imported voter").pk,
        "revoke_token/pk": member.tokens.get(name="script").pk,
        "api:retire_model/id": study.contestants.first().pk,
        "api:restore_model/id": study.contestants.first().pk,
        "export/kind": "votes",
        "export/format": "csv",
        "api:export/kind": "votes",
    }
