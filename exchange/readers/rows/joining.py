"""Join what several files say about the same prompts, answers and votes, in whatever order they came."""

from collections.abc import Iterator
from dataclasses import replace

from exchange.readers.cells.values import settle_replies
from exchange.readers.problems import Notice, ReadError
from exchange.readers.records import AnswerRow, Bundle, Calls, PromptRow, VoteRow
from exchange.readers.rows.groups import settle_groups
from exchange.readers.rows.joined_prompts import JoinedPrompts
from exchange.readers.rows.letter_case import commonest_spellings
from exchange.readers.rows.reader import NOT_GIVEN, Replies


def join(bundle: Bundle) -> None:
    prompts = JoinedPrompts(bundle.prompts_mentioned(), bundle.warnings)
    names = [answer.model for answer in bundle.answers]
    for vote in bundle.votes:
        names += [vote.model_a, vote.model_b]
    models = commonest_spellings(names, "model", bundle.warnings)
    bundle.prompts = prompts.all
    formers = dict.fromkeys(bundle.former_prompts)
    bundle.former_prompts = [(prompts.resolved[row], former) for row, former in formers if row in prompts.resolved]
    bundle.id_uses = [replace(use, prompt=prompts.resolved[use.prompt]) for use in bundle.id_uses]
    bundle.answers = [_join_answer(answer, prompts, models) for answer in bundle.answers]
    bundle.group_of = _group_of(bundle)
    bundle.votes = list(_join_votes(bundle, prompts, models))


def _group_of(bundle: Bundle) -> dict[str, str]:
    """From every row, since a vote that is given twice may name its group only the second time."""
    grouped = [vote for vote in bundle.votes if vote.group]
    voters = commonest_spellings((vote.voter for vote in grouped), "voter", warnings=[])
    return settle_groups(((voters.get(vote.voter, vote.voter), vote.group) for vote in grouped), bundle.warnings)


def _join_answer(answer: AnswerRow, prompts: JoinedPrompts, models: dict[str, str]) -> AnswerRow:
    prompt = prompts.resolve(answer.prompt)
    replies = tuple(settle_replies(answer.replies, prompt.turns))
    if prompt.turns and len(replies) > len(prompt.turns):
        raise ReadError(f"{answer.where}: {len(replies)} replies, which is more than its prompt has turns.")
    return replace(answer, prompt=prompt, model=models.get(answer.model, answer.model), replies=replies)


def _join_votes(bundle: Bundle, prompts: JoinedPrompts, models: dict[str, str]) -> Iterator[VoteRow]:
    def identity(prompt: PromptRow) -> object:
        return prompt.prompt_id or prompt

    given = {(identity(answer.prompt), answer.model): answer for answer in reversed(bundle.answers)}
    voters = commonest_spellings((vote.voter for vote in bundle.votes), "voter", bundle.warnings)

    def shown(own: tuple[str, ...] | None, calls: Calls, prompt: PromptRow | None, model: str) -> Replies:
        if own is not None:
            return Replies(tuple(settle_replies(own, prompt.turns if prompt else ())), calls)
        answer = given.get((identity(prompt), model)) if prompt and not prompts.is_open(prompt) else None
        return Replies(answer.replies, answer.tool_calls) if answer else NOT_GIVEN

    for vote in _without_repeats(bundle):
        prompt = vote.prompt and prompts.resolve(vote.prompt)
        model_a = models.get(vote.model_a, vote.model_a)
        model_b = models.get(vote.model_b, vote.model_b)
        left = shown(vote.answer_a, vote.tool_calls_a, prompt, model_a)
        right = shown(vote.answer_b, vote.tool_calls_b, prompt, model_b)
        yield replace(
            vote,
            model_a=model_a,
            model_b=model_b,
            voter=voters.get(vote.voter, vote.voter),
            prompt=prompt,
            turn=vote.turn or _turns_seen(vote.prompt, prompt),
            answer_a=left.texts,
            answer_b=right.texts,
            tool_calls_a=left.calls,
            tool_calls_b=right.calls,
        )


def _turns_seen(as_voted_on: PromptRow | None, whole: PromptRow | None) -> int | None:
    """None unless the vote's own row holds only the start of the conversation."""
    if as_voted_on and whole and 0 < len(as_voted_on.turns) < len(whole.turns):
        return len(as_voted_on.turns)
    return None


def _without_repeats(bundle: Bundle) -> list[VoteRow]:
    """Overlapping files give what importing them one after the other would."""
    first: dict[str, VoteRow] = {}
    repeats = []
    for vote in bundle.votes:
        earlier = first.setdefault(vote.key, vote)
        if earlier is vote:
            continue
        if (earlier.winner, earlier.voter.casefold()) != (vote.winner, vote.voter.casefold()):
            raise ReadError(f"{vote.where}: a different vote has the same ballot id ({earlier.where}).")
        repeats.append(f"{vote.where} repeats {earlier.where}")
    if repeats:
        bundle.warnings.append(Notice(f"Votes given twice count once ({len(repeats):,} in all): {repeats[0]}."))
    return list(first.values())
