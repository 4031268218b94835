"""The answers that everything is trained on: sampled with a profile's instructions, then scored."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from steering.chats import Messages
from steering.decoding import Draft, write_batches
from steering.folder import Folder, Recipe, read_json, write_json
from steering.models import Model, Tokens
from steering.preferences import Profile, instructions_for, spell
from steering.training.progress import progress


@dataclass
class Answer:
    prompt: int  # Its place among the training prompts.
    text: str
    tokens: Tokens  # As they were sampled, so one that met the cap has no ending.
    score: float | None = None


def sample_answers(
    writer: Model, prompts: Sequence[Messages], profile: Profile, recipe: Recipe, folder: Folder
) -> list[Answer]:
    path = folder.answers(profile)
    answers = read_json(path, list[Answer]) if path.exists() else []
    drafts = {}
    for place, messages in enumerate(prompts):
        tokens = writer.prompt_tokens(messages, instructions_for(profile))
        for sample in range(recipe.samples):
            seed = zlib.crc32(f"{spell(profile)} {place} {sample}".encode())
            drafts[Draft(tokens, recipe.max_tokens, seed=seed)] = place
    # Prompts of like length need little padding.
    missing = sorted(drafts, key=lambda draft: len(draft.prompt))[len(answers) :]
    with progress(f"Answers, {spell(profile)}", total=len(drafts), initial=len(answers), unit="answer") as bar:
        for batch in write_batches(writer, missing):
            answers += [Answer(drafts[draft], writer.text_of(draft.tokens), draft.tokens) for draft in batch]
            write_json(path, answers)
            bar.update(len(batch))
    return answers


def best_of(answers: Sequence[Answer]) -> list[Answer]:
    """One for each prompt. An empty answer teaches nothing, however concise it is."""
    best = {}
    for answer in sorted(answers, key=lambda answer: (bool(answer.text.strip()), answer.score)):
        best[answer.prompt] = answer
    return list(best.values())
