from scenes.making import MODELS, add_answers, make_person, signed_in
from studies.checklist import check_setup
from studies.contestants import add_contestant
from studies.models import Endpoint, Study


def test_each_step_leads_to_the_next(admin):
    study = Study.objects.create(slug="demo", name="Which model?", is_draft=True)

    def next_step():
        study.refresh_from_db()
        html = signed_in(admin).get("/studies/demo/setup/").text
        opening = html.partition('class="card checklist"')[0]
        assert opening.count("button primary") == 1
        step = check_setup(study).next_step
        assert (f'href="#{step}" aria-current="step"' in opening) == bool(step)
        return step

    assert next_step() == "prompts"
    add_answers(study, range(2), MODELS[:1])
    assert next_step() == "models"
    add_answers(study, range(2), MODELS)
    assert next_step() == "people"
    make_person("colleague")
    assert next_step() == "open"
    Study.objects.update(is_draft=False)
    assert next_step() == ""


def test_own_tasks_can_stand_in_for_prompts(admin):
    study = Study.objects.create(slug="demo", name="Which model?")
    endpoint = Endpoint.objects.create(name="Never called", base_url="https://models.example.org/v1")
    for name in MODELS[:2]:
        add_contestant(study, name, endpoint=endpoint, model_id=name)
    assert check_setup(study).next_step == "people"
    study.daily_limit = 0
    assert check_setup(study).next_step == "prompts"
