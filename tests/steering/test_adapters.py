import pytest
import torch
from peft import PeftModel
from peft.tuners.lora import LoraLayer

from steering.adapters import adapter_for
from steering.decoding import Draft
from steering.models import load_writer
from steering.names import read_name
from steering.reading import answer_loss
from steering.server.served import Served
from steering.training.adapters import train_adapter
from tests.steering.tiny import asking


@pytest.fixture(scope="module")
def writers(trained):
    return Served(trained).writers


def test_a_soups_change_to_the_weights_is_the_mean_of_its_adapters_changes(writers):
    layers = [layer for layer in writers.model.network.modules() if isinstance(layer, LoraLayer)]
    assert len(layers) == 4 * 7
    for layer in layers:
        names = ("soup/concise", "soup/simple", "soup/concise+simple", "tuned/concise+simple")
        concise, simple, soup, tuned = (layer.get_delta_weight(adapter_for(read_name(name))) for name in names)
        assert not torch.allclose(concise, simple)
        assert not torch.allclose(soup, tuned)
        torch.testing.assert_close(soup, (concise + simple) / 2, atol=1e-8, rtol=1e-4)


@torch.no_grad()
def test_each_name_gets_its_own_weights_whatever_came_before(writers, writer):
    tokens = torch.tensor([writer.prompt_tokens(asking("Hello"))])

    def logits(name):
        writers.adapters.choose(read_name(name))
        return writers.model.network(tokens).logits

    names = ["soup/concise", "vanilla", "soup/concise+simple", "tuned/concise+simple", "soup/simple"]
    first = [logits(name) for name in names]
    assert len({each.sum().item() for each in first}) == len(names)
    assert all(torch.equal(logits(name), each) for name, each in zip(names[::-1], first[::-1], strict=True))
    assert torch.equal(logits("guided/concise"), writer.network(tokens).logits)
    assert torch.equal(logits("tuned/concise"), first[0])


def test_names_that_take_turns_keep_their_adapters(writers):
    def start(name):
        draft = Draft([5, 6, 7], 60, temperature=0)
        return draft, writers.write_steps(read_name(name), [draft])

    alone, steps = start("soup/concise")
    list(steps)
    plain, plain_steps = start("vanilla")
    in_turn, steps = start("soup/concise")
    for _ in steps:
        next(plain_steps, None)
    assert in_turn.tokens == alone.tokens != plain.tokens


def test_only_prompted_and_guided_are_given_the_instruction(writers):
    names = ["vanilla", "prompted/concise", "guided/concise", "soup/concise", "tuned/concise"]
    drafts = [writers.draft(read_name(name), asking("Hi"), 5) for name in names]
    assert ["Be concise" in writers.model.text_of(draft.prompt) for draft in drafts] == [
        False,
        True,
        True,
        False,
        False,
    ]
    assert drafts[2].bare_prompt == drafts[0].prompt


def test_an_adapter_learns_its_answers_and_leaves_the_model_as_it_was(model_folder, tmp_path):
    writer = load_writer(str(model_folder))
    example = ([5, 6, 7], [9, 9, 8, 0])
    before = answer_loss(writer.network, *example)
    train_adapter(writer, [example] * 40, tmp_path / "concise")
    assert answer_loss(writer.network, *example) == before
    assert answer_loss(PeftModel.from_pretrained(writer.network, tmp_path / "concise"), *example) < before / 2
