"""Which file gave each prompt its id, and which file a row's bare id refers to. Files often number from 1."""

from dataclasses import replace

from exchange.readers.records import IdUse, PromptRow
from exchange.readers.rows.collecting import TableInProgress


def id_uses(part: TableInProgress) -> list[IdUse]:
    numbered = dict.fromkeys(prompt for prompt in part.found.prompts_mentioned() if prompt.prompt_id and prompt.turns)
    return [IdUse(prompt.prompt_id, prompt, part.table.title) for prompt in numbered]


def mark_bare_ids(part: TableInProgress) -> None:
    found = part.found
    chosen = part.options.prompts_from
    part.report.has_bare_ids = any(map(is_bare_id, found.prompts_mentioned()))
    if not chosen:
        return
    for at, answer in enumerate(found.answers):
        if is_bare_id(answer.prompt):
            found.answers[at] = replace(answer, prompt=replace(answer.prompt, ids_of=chosen))
    for at, vote in enumerate(found.votes):
        if vote.prompt and is_bare_id(vote.prompt):
            found.votes[at] = replace(vote, prompt=replace(vote.prompt, ids_of=chosen))


def is_bare_id(prompt: PromptRow) -> bool:
    return bool(prompt.prompt_id) and not prompt.turns
