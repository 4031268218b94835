"""Join what several files say about the same prompts, answers and votes, in whatever order they came."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from exchange.readers.cells.values import settle_replies
from exchange.readers.problems import Notice, ReadError
from exchange.readers.records import AnswerRow, Bundle, PromptRow, VoteRow
from exchange.readers.rows.groups import settle_groups
from exchange.readers.rows.letter_case import commonest_spellings

TextKey = tuple[tuple[str, ...], tuple[tuple[str, str], ...]]


def _text_key(prompt: PromptRow) -> TextKey:
    return tuple(map(_comparable, prompt.turns)), prompt.context


def _comparable(turn: str) -> str:
    """Without what changes when a text is saved by another program."""
    turn = turn.replace("\r\n", "\n").replace("\r", "\n")
    turn = turn.replace("\xa0", " ").strip()
    return unicodedata.normalize("NFC", turn)


class _Prompts:
    """One full PromptRow for each prompt. An id names one text; a text may have several ids."""

    def __init__(self, mentions: list[PromptRow], warnings: list[Notice]) -> None:
        self.topics = commonest_spellings((prompt.topic for prompt in mentions), "topic", warnings)
        self.by_id: dict[str, PromptRow] = {}
        self.by_text: dict[TextKey, PromptRow] = {}
        self.clashes: set[str] = set()
        self.resolved: dict[PromptRow, PromptRow] = {}
        written = [prompt for prompt in dict.fromkeys(mentions) if prompt.turns]
        topics = {_text_key(prompt): prompt.topic for prompt in reversed(written) if prompt.topic}
        for prompt in sorted(written, key=lambda prompt: (not prompt.prompt_id, -len(prompt.turns))):
            topic = prompt.topic or topics.get(_text_key(prompt), "")
            with_topic = replace(prompt, turns=tuple(prompt.turns), topic=self.topics.get(topic, topic))
            self.resolved[prompt] = self._add(with_topic)
        self.all = list(dict.fromkeys(self.resolved[prompt] for prompt in written))
        if self.clashes:
            ids = ", ".join(sorted(self.clashes)[:5])
            warnings.append(Notice(f"Different prompts share an id ({ids}). The first of each keeps it."))

    def _add(self, prompt: PromptRow) -> PromptRow:
        key = _text_key(prompt)
        if known := self.by_id.get(prompt.prompt_id):
            turns, context = _text_key(known)
            if (turns[: len(prompt.turns)], context) == key:  # The same conversation, perhaps seen up to a turn.
                return known
            self.clashes.add(prompt.prompt_id)
            prompt = replace(prompt, prompt_id="")
        if not prompt.prompt_id:
            return self.by_text.setdefault(key, prompt)
        self.by_text.setdefault(key, prompt)
        return self.by_id.setdefault(prompt.prompt_id, prompt)

    def resolve(self, prompt: PromptRow, where: str) -> PromptRow:
        if prompt.turns:
            return self.resolved[prompt]
        if prompt.prompt_id in self.clashes:
            raise ReadError(f"{where}: the id {prompt.prompt_id} belongs to several different prompts in these files.")
        if prompt.topic in self.topics:
            prompt = replace(prompt, topic=self.topics[prompt.topic])
        return self.by_id.get(prompt.prompt_id, prompt)


def join(bundle: Bundle) -> None:
    prompts = _Prompts(bundle.prompts_mentioned(), bundle.warnings)
    names = [answer.model for answer in bundle.answers]
    for vote in bundle.votes:
        names += [vote.model_a, vote.model_b]
    models = commonest_spellings(names, "model", bundle.warnings)
    bundle.prompts = prompts.all
    bundle.answers = [_join_answer(answer, prompts, models) for answer in bundle.answers]
    bundle.group_of = _group_of(bundle)
    bundle.votes = list(_join_votes(bundle, prompts, models))


def _group_of(bundle: Bundle) -> dict[str, str]:
    """From every row, since a vote that is given twice may name its group only the second time."""
    grouped = [vote for vote in bundle.votes if vote.group]
    voters = commonest_spellings((vote.voter for vote in grouped), "voter", warnings=[])
    return settle_groups(((voters.get(vote.voter, vote.voter), vote.group) for vote in grouped), bundle.warnings)


def _join_answer(answer: AnswerRow, prompts: _Prompts, models: dict[str, str]) -> AnswerRow:
    prompt = prompts.resolve(answer.prompt, answer.where)
    replies = tuple(settle_replies(answer.replies, prompt.turns))
    if prompt.turns and len(replies) > len(prompt.turns):
        raise ReadError(f"{answer.where}: {len(replies)} replies, which is more than its prompt has turns.")
    return replace(answer, prompt=prompt, model=models.get(answer.model, answer.model), replies=replies)


def _join_votes(bundle: Bundle, prompts: _Prompts, models: dict[str, str]) -> Iterator[VoteRow]:
    def identity(prompt: PromptRow) -> object:
        return prompt.prompt_id or prompt

    given = {(identity(answer.prompt), answer.model): answer.replies for answer in reversed(bundle.answers)}
    voters = commonest_spellings((vote.voter for vote in bundle.votes), "voter", bundle.warnings)

    def shown(own: tuple[str, ...] | None, prompt: PromptRow | None, model: str) -> tuple[str, ...] | None:
        if own is not None:
            return tuple(settle_replies(own, prompt.turns if prompt else ()))
        return given.get((identity(prompt), model)) if prompt else None

    for vote in _without_repeats(bundle):
        prompt = vote.prompt and prompts.resolve(vote.prompt, vote.where)
        model_a = models.get(vote.model_a, vote.model_a)
        model_b = models.get(vote.model_b, vote.model_b)
        yield replace(
            vote,
            model_a=model_a,
            model_b=model_b,
            voter=voters.get(vote.voter, vote.voter),
            prompt=prompt,
            turn=vote.turn or _turns_seen(vote.prompt, prompt),
            answer_a=shown(vote.answer_a, prompt, model_a),
            answer_b=shown(vote.answer_b, prompt, model_b),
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
