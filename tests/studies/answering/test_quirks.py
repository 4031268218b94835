import pytest

from scenes.providers import quirks
from scenes.providers.fake import Behaviour
from studies.answering import writing
from studies.models import USABLE_STATUSES, Call, Contestant, Reply
from tests.providers.deadlines import deadline_for
from tests.providers.test_outcomes import ANSWER, EXPECTED, REASONED
from tests.studies.answering.scenes import generate, prompt_set, serve


@pytest.mark.django_db
@pytest.mark.parametrize("quirk", sorted(EXPECTED))
def test_each_quirk_is_stored_with_the_right_status_and_only_the_answer_as_text(quirk, provider, monkeypatch, settings):
    outcome, fault, text, _ = EXPECTED[quirk]
    text = quirks.REFUSAL if quirk == "refusal" else text
    provider.models["fake"] = Behaviour(ANSWER, quirk=quirk)
    settings.CALL_SECONDS = deadline_for(provider, "fake", monkeypatch)
    study = prompt_set(1)
    contestant = serve(study, provider, unopened_reasoning=quirk == "unopened_think_capped")
    answer = study.prompts.get().answers.create(contestant=contestant)

    writing.write_answer(answer, should_stop=lambda: False)

    answer.refresh_from_db()
    reply = Reply.objects.get()
    call = Call.objects.get()
    usable = outcome.value in USABLE_STATUSES
    assert {answer.status, reply.status, call.status} == {outcome.value}
    assert (answer.usable_turns, reply.text, call.fault) == (usable, text if usable else "", fault or "")
    assert quirk not in REASONED or reply.reasoning == quirks.REASONING
    assert Contestant.objects.get().unopened_reasoning == quirk.startswith("unopened")


def test_missing_usage_is_an_unknown_cost(transactional_db, provider):
    provider.models = {"counted": Behaviour("Two words."), "uncounted": Behaviour(quirk="no_usage")}
    study = prompt_set(1)
    for name in provider.models:
        serve(study, provider, name, input_price=1e3, output_price=1e4)
    generate(study)
    assert dict(Call.objects.values_list("contestant__name", "cost")) == {"counted": 0.022, "uncounted": None}
