import pytest

from scenes.protocol import SCORER, run_protocol, win_rates
from scenes.providers.fake import Behaviour, FakeProvider
from scenes.workplace import list_prompt_lines
from tests.browser.conftest import new_page  # noqa: F401
from tests.judges.scenes import by_length

pytestmark = pytest.mark.browser


def obliging(messages):
    return "Yes." if "Be concise" in messages[0]["content"] else "Yes, that is so." + " Truly!" * (len(messages) - 1)


@pytest.mark.long_journey
def test_an_admin_finds_that_prompting_beats_the_plain_model(palate, new_page):  # noqa: F811
    models = {"scorer": Behaviour(), "writer": Behaviour(obliging), "judge": Behaviour(by_length)}
    with FakeProvider(models) as provider:
        targets = {name: provider.target(name) for name in models}
        run_protocol(palate, new_page(), ['{"prompt": "Is it?"}', '{"prompt": "Really?"}'], **targets)
    # The scorer likes length, and so outvotes half of the concise variant's wins.
    rates = {row["model"]: row["win_rate"] for row in win_rates(palate)}
    assert rates == {"Plain (concise)": 50, "Plain (simple, friendly)": 100}


@pytest.mark.real_model
def test_the_protocol_runs_on_real_models(palate, new_page, smollm_135m, minilm_scorer):  # noqa: F811
    pages = run_protocol(
        palate, new_page(), list_prompt_lines(2), writer=smollm_135m, judge=smollm_135m, scorer=minilm_scorer
    )
    assert "2 verdicts so far" in pages["Judge (concise)"]
    assert "4 verdicts so far" in pages["Judge (simple, friendly)"]
    assert "It judges its own model" in pages["Judge (concise)"]
    assert [row["wins"] + row["ties"] + row["losses"] for row in win_rates(palate, "--judge", SCORER)] == [2, 2]
