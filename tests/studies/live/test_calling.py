"""The one function through which a study calls a model."""

import pytest
from django.db import connection

from providers.calls import Completion, Fault, Outcome
from studies.live.budget import OverBudget, spent
from studies.live.calling import call_model
from studies.models import Call, Endpoint, LiveModel, Study

pytestmark = pytest.mark.django_db(transaction=True)

ANSWERED = Completion(Outcome.COMPLETE, text="Done.", input_tokens=1000, output_tokens=500)


@pytest.fixture
def study():
    return Study.objects.create(slug="calls", name="Calls")


def call(study, request=lambda target: ANSWERED, *, key_env="", **options):
    endpoint = Endpoint(base_url="http://127.0.0.1/v1", key_env=key_env)
    model = LiveModel(endpoint, "fake", input_price=1000, output_price=2000)
    return call_model(model, request, study_id=study.pk, purpose=Call.Purpose.JUDGE, **options)


def never(target):
    pytest.fail("No request should have been made.")


def test_a_call_is_priced_and_put_on_record(study):
    result = call(study)
    assert (result.completion, result.cost, spent(study)) == (ANSWERED, 2, 2)


def test_a_cap_that_was_set_meanwhile_prevents_the_request(study):
    call(study)
    Study.objects.update(spend_cap=2)
    with pytest.raises(OverBudget):
        call(study, never)
    assert Call.objects.count() == 1


def test_the_second_side_of_a_battle_is_called_although_the_first_reached_the_cap(study):
    Study.objects.update(spend_cap=1)
    call(study, is_budget_checked=True)
    call(study, is_budget_checked=True)
    assert spent(study) == 4


def test_a_missing_key_is_a_failure_on_record_without_a_request(study):
    result = call(study, never, key_env="NEVER_SET_KEY")
    assert (result.was_sent, result.completion.fault) == (False, Fault.WRONG_KEY)
    assert "NEVER_SET_KEY" in result.completion.error
    assert Call.objects.get().fault == "wrong_key"


def test_no_database_connection_is_held_while_the_model_writes(study):
    def request(target):
        assert connection.connection is None
        return ANSWERED

    assert call(study, request).was_sent


def test_a_study_can_be_removed_while_the_model_writes(study):
    def request(target):
        Study.objects.all().delete()
        return ANSWERED

    assert call(study, request).completion == ANSWERED
    assert not Call.objects.exists()
