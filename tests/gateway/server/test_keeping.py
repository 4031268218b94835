import json

from accounts.people import hand_to_owner
from gateway.kept.models import KeptRequest
from gateway.preferences import preferences_of, set_preferences
from plans.instructions.trials import save_instructions
from scenes.making import Api
from scenes.providers.fake import Behaviour
from scenes.services import wait_until
from voting.voters import voter_for

QUESTION = "How do I word the marmalade recall for our customers?"
ASKED = [{"role": "user", "content": QUESTION}]


def test_only_the_requests_of_someone_who_opted_in_are_kept_and_only_until_they_opt_out(gateway, office, provider):
    api = Api(office.ann)
    provider.models["first"] = Behaviour(quirk="server_error")
    save_instructions(voter_for(office.ann, office.study), "Be brief.")
    assert api.patch("/studies/demo/gateway", keeps_requests=True, uses_instructions=True).json()["keeps_requests"]
    gateway.chat(office.bens, messages=ASKED)
    gateway.chat(office.anns, messages=ASKED, stream=True)
    wait_until(KeptRequest.objects.exists, what="the kept request")
    gateway.stop()
    kept = KeptRequest.objects.get()
    assert (kept.person, kept.text, kept.system, kept.answered_by) == (office.ann, QUESTION, "", [office.second.pk])

    records = {record["type"]: record for record in map(json.loads, api.get("/me/export").getvalue().splitlines())}
    assert records["gateway_switches"]["keeps_requests"]
    assert records["gateway_use"]["model"] in ("first", "second")

    api.patch("/studies/demo/gateway", keeps_requests=False)
    assert not KeptRequest.objects.exists()


def test_whoever_typed_an_address_neither_reads_nor_steers_its_owners_chats(gateway, office):
    office.ann.is_unverified = True
    office.ann.save()
    set_preferences(office.ann.pk, office.study.pk, keeps_requests=True, uses_instructions=True)
    assert gateway.chat(office.service, {"X-Palate-User": office.ann.email}, messages=ASKED).is_success
    gateway.stop()
    assert not KeptRequest.objects.exists()

    hand_to_owner(office.ann)
    switches = preferences_of(office.ann.pk, office.study.pk)
    assert (switches.keeps_requests, switches.uses_instructions) == (False, False)
