"""Win rates, judges' trust pages, and personal instructions."""

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, VoteRow, Winner
from scenes.making import MODELS
from tests.access.roles import IN_STUDY

ROUTES = {
    "win_rates": IN_STUDY,
    "export_win_rates": IN_STUDY,
    "judge_list": IN_STUDY,
    "judge_trust": IN_STUDY,
    "instructions": IN_STUDY,
    "test_instructions": IN_STUDY,
    "api:win_rates": IN_STUDY,
    "api:recommendations": IN_STUDY,  # Whose rows each role gets is checked in tests/instructions.
}

RESULTS = set(ROUTES)


def furnish(scene):
    verdict = VoteRow(*MODELS[:2], Winner.TIE, key="verdict", where="", voter="Imported judge", by_judge=True)
    store_bundle(scene.study, Bundle(votes=[verdict]), name="verdicts")
    judge = scene.study.voters.get(name="Imported judge")
    scene.arguments |= {"judge_trust/pk": judge.pk, "export_win_rates/format": "csv"}
