"""How much a ballot and a task give a person to read. Lengths are in the characters of `studies.style`."""

from collections.abc import Collection

from studies.models import Prompt
from studies.style import CHARACTERS_A_WORD, measure_length


def prompt_length(prompt: Prompt, turns: int) -> int:
    """Without its files, tools and reference answer, which stay folded."""
    texts = [message["content"] for message in prompt.context] + prompt.turns[:turns]
    return sum(map(measure_length, texts))


def task_words(asked: int, answers: Collection[int]) -> int:
    """A prompt of length `asked` with two answers of average length. Given two answers, the words of their ballot."""
    return round((asked + 2 * sum(answers) / len(answers)) / CHARACTERS_A_WORD)
