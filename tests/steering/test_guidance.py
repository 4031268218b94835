import pytest
import torch

from steering.decoding import CANDIDATES, Draft, batch_size, write_batches
from steering.folder import Trial
from steering.guide import Guidance, Guide
from steering.preferences import instructions_for
from steering.reading import states_of
from steering.soundness import repetition
from steering.training.guide import train_guide
from steering.training.strength import choose
from tests.steering.tiny import QUESTIONS, asking


@pytest.fixture
def guide(trained, reader, writer):
    return Guide.load(trained.guide, reader, writer.endings)


def written(writer, guidance=None, *, questions=QUESTIONS, cap=24, **settings):
    drafts = []
    for question in questions:
        told = writer.prompt_tokens(asking(question), instructions_for(("concise",)))
        drafts.append(Draft(told, cap + len(question) % 5, writer.prompt_tokens(asking(question)), seed=1, **settings))
    list(write_batches(writer, drafts, guidance))
    return [draft.tokens for draft in drafts]


@pytest.mark.parametrize("temperature", [0, 0.7])
def test_strength_zero_equals_prompting(writer, guide, temperature):
    prompted = written(writer, temperature=temperature)
    assert written(writer, Guidance(guide, ("concise",), 0), temperature=temperature) == prompted
    assert written(writer, Guidance(guide, ("concise",), 50), temperature=temperature) != prompted


@torch.no_grad()
def test_the_cached_classifier_agrees_with_the_uncached_one(guide, reader):
    """With prompts of several lengths in one batch, and texts that leave it on the way."""
    guidance = Guidance(guide, ("concise", "simple"), 2)
    wanted = [guide.preferences.index(end) for end in guidance.profile]
    prompts = [reader.prompt_tokens(asking(question)) for question in QUESTIONS]
    answers = [[] for _ in prompts]
    texts = guidance.begin(prompts)
    candidates = torch.arange(CANDIDATES)[None]
    for step in range(10):
        pushes = guidance.push(texts, candidates.expand(len(prompts), -1))
        for prompt, answer, push in zip(prompts, answers, pushes, strict=True):
            afresh = guide.log_chances(states_of(reader, prompt, answer)[-1:], candidates)[0]
            torch.testing.assert_close(push, 2 * afresh[:, wanted].sum(dim=-1), atol=1e-3, rtol=1e-3)
        assert pushes.std(dim=1).min() > 0.001
        rows = list(range(step % 3 == 2, len(prompts)))
        prompts = [prompts[row] for row in rows]
        answers = [[*answers[row], 40 + step + row] for row in rows]
        texts.append([answer[-1] for answer in answers], rows)


@torch.no_grad()
def test_each_token_is_the_likeliest_under_the_papers_formula(writer, guide, reader):
    [tokens] = written(writer, Guidance(guide, ("concise",), 5), questions=QUESTIONS[:1], temperature=0)
    told = writer.prompt_tokens(asking(QUESTIONS[0]), instructions_for(("concise",)))
    bare = reader.prompt_tokens(asking(QUESTIONS[0]))
    for count, token in enumerate(tokens):
        base, candidates = writer.network(torch.tensor([told + tokens[:count]])).logits[0, -1].softmax(0).topk(20)
        chances = guide.log_chances(states_of(reader, bare, tokens[:count])[-1:], candidates[None])[0].exp()
        assert candidates[(base * chances[:, guide.preferences.index("concise")] ** 5).argmax()] == token


def test_an_answer_is_the_same_alone_and_in_a_batch(writer, guide):
    guidance = Guidance(guide, ("simple",), 2)
    alone = [written(writer, guidance, questions=[question])[0] for question in QUESTIONS]
    assert written(writer, guidance) == alone


def test_the_guide_learns_which_tokens_and_which_ending_belong_to_a_preference(reader, writer):
    prompts = [reader.prompt_tokens(asking(question)) for question in QUESTIONS]
    [ending] = writer.endings
    examples = {
        "concise": [(prompt, [5, 7, 7, ending]) for prompt in prompts],
        "thorough": [(prompt, [6, 7, 7, 7, 7, 6, 7, 7]) for prompt in prompts],
    }
    guide = train_guide(reader, examples, writer.endings)
    states = states_of(reader, reader.prompt_tokens(asking("A new question?")), [7, 7, 7])
    first, *_, last = guide.log_chances(states, torch.tensor([[5, 6, 7, ending]] * 4))[..., 0]
    assert first[0] > first[1]
    assert last[3] > last[2]


def test_the_strength_is_the_best_rewarded_that_leaves_the_text_sound():
    prompted = Trial(0, reward=0.1, perplexity=2, repetition=0.02)
    garbled = Trial(4, reward=2, perplexity=3.1, repetition=0)
    looping = Trial(8, reward=3, perplexity=1.5, repetition=0.2)
    assert choose([prompted, Trial(1, 0.5, 2.1, 0.02), Trial(2, 0.9, 2.4, 0.04), garbled, looping]) == 2
    assert choose([prompted, garbled, looping]) == 4


def test_repetition_counts_phrases_that_come_again():
    assert repetition(["a b c d a b c d", "Too short."]) == pytest.approx((1 / 5 + 0) / 2)


def test_a_batch_is_bounded_but_never_empty():
    short = Draft([1] * 10, 100)
    huge = Draft([1] * 20_000, 20_000)
    assert [batch_size(drafts) for drafts in ([short] * 100, [short, huge], [huge, short])] == [64, 1, 1]
