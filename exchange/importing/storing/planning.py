"""Working out what an import would add. This only reads, so it holds no lock however long it takes."""

from dataclasses import replace

from exchange.importing.storing.answers import AnswerIndex
from exchange.importing.storing.drafts import AnswerDraft, Named, VoteDraft
from exchange.importing.storing.exclusions import voters_to_exclude
from exchange.importing.storing.former import without_stored_traces
from exchange.importing.storing.groups import plan_groups
from exchange.importing.storing.head_start import judge_to_adopt
from exchange.importing.storing.numbering import Numberings
from exchange.importing.storing.pairing import Pairing
from exchange.importing.storing.prompts import PromptIndex
from exchange.importing.storing.scores import new_scores
from exchange.readers.problems import Notice, ReadError
from exchange.readers.records import AnswerRow, Bundle, Calls, PromptRow, VoteRow, Winner
from exchange.readers.rows.prompt_ids import is_bare_id
from exchange.readers.rows.votes import is_key_of_row
from studies.contestants import MAX_MODELS
from studies.models import Batch, Contestant, name_key
from voting.models import Choice, Vote, Voter

_READ_OTHERWISE = "an earlier import read this row as another vote. To replace that vote, undo that import first."
CHOICES = {
    Winner.MODEL_A: Choice.LEFT.value,
    Winner.MODEL_B: Choice.RIGHT.value,
    Winner.TIE: Choice.TIE.value,
    Winner.BOTH_BAD: Choice.BOTH_BAD.value,
}


def batches_of(study_id: int) -> list[int]:
    return list(Batch.objects.filter(study=study_id).values_list("pk", flat=True))


class ImportPlan:
    def __init__(self, study_id: int, bundle: Bundle, voter_kind: str = Voter.Kind.IMPORTED) -> None:
        """`study_id` is 0 for a study that does not exist yet."""
        self.study_id = study_id
        self._voter_kind = voter_kind
        self.batches = batches_of(study_id)  # The plan holds only for as long as these are all.
        self.warnings = list(bundle.warnings)
        self.new_models: list[Named] = []
        self.new_voters: list[Named] = []
        voters = Voter.objects.filter(study=study_id, person=None).values_list("name", "pk", "kind")
        self._voters = {(kind, name.casefold()): Named(name, pk, kind) for name, pk, kind in voters}

        votes = self._new_votes(bundle.votes)
        names = [row.model for row in bundle.answers]
        for row in votes:
            names += [row.model_a, row.model_b]
        self._models = self._match_models(names)
        self.prompts = PromptIndex(study_id, self.warnings)
        self.prompts.recognise_erased(bundle.votes)
        self.answers = AnswerIndex(self.prompts.stored, self._models.values(), self.warnings)
        bundle = without_stored_traces(bundle, self.prompts, self.answers, self._models, self.warnings)
        self.numberings = self._add_prompts(bundle, votes)
        self._warn_of_unknown_ids()
        self._add_answers(bundle.answers)
        self.scores = new_scores(study_id, self.answers.scores, self.warnings)
        self.votes = [self._vote(row) for row in votes]
        people = {name: voter for (kind, name), voter in self._voters.items() if kind == voter_kind}
        self.excluded = voters_to_exclude(study_id, bundle.exclusions, people, self.warnings)
        self.grouping = plan_groups(study_id, bundle.group_of, people, self.warnings)
        judges = {name: voter for (kind, name), voter in self._voters.items() if kind == Voter.Kind.JUDGE}
        self.head_start = judge_to_adopt(study_id, votes, judges, self.warnings)
        for vote in self.votes:  # Last, since any row may bring the text that another lacks.
            if vote.prompt and vote.row.answer_a is None:
                vote.left_answer = self.answers.find(vote.prompt, vote.left)
            if vote.prompt and vote.row.answer_b is None:
                vote.right_answer = self.answers.find(vote.prompt, vote.right)
        self.pairing = Pairing(study_id, self.prompts, self.answers)
        if any(self.added.values()):
            self.warnings += self.pairing.warnings()

    @property
    def completed(self) -> int:
        """How many stored prompts gain something."""
        renumbered = {new.prompt for new in self.numberings.new if new.prompt.pk}
        return len(renumbered.union(self.prompts.changed))

    @property
    def added(self) -> dict[str, int]:
        added = {
            "prompts": len(self.prompts.new),
            "answers": len(self.answers.new) + len(self.answers.changed),
            "models": len(self.new_models),
            "votes": len(self.votes),
        }
        if self.scores:
            added["scores"] = sum(map(len, self.scores.values()))
        return added

    def _warn(self, message: str) -> None:
        self.warnings.append(Notice(message))

    def _new_votes(self, rows: list[VoteRow]) -> list[VoteRow]:
        stored = Vote.objects.filter(study=self.study_id).values_list("key", "left__key", "right__key", "choice")
        known = {key: tuple(rest) for key, *rest in stored.iterator()} if rows else {}
        rows = [replace(row, key=row.former_key) if row.former_key in known else row for row in rows]
        for row in rows:
            if row.key in known and known[row.key] != _as_stored(row):
                cause = _READ_OTHERWISE if is_key_of_row(row.key) else "a different vote has this ballot id already."
                self._warn(f"{row.where}: left out, because {cause}")
        # Without times, two files of different votes can have rows in common by chance.
        alike = [row for row in rows if row.key in known and not row.time]
        if 0 < len(alike) < len(rows):
            self._warn(
                f"Votes that the study has already count once ({len(alike):,} in all, the first at {alike[0].where}). "
                "If these are new votes that only look alike, give the file a column of voters or times."
            )
        new_by_key = {row.key: row for row in rows if row.key not in known}
        return list(new_by_key.values())

    def _add_prompts(self, bundle: Bundle, votes: list[VoteRow]) -> Numberings:
        answered = [row.prompt for row in bundle.answers]
        voted_on = [row.prompt for row in votes if row.prompt]
        self.prompts.add(row for row in (*bundle.prompts, *answered, *voted_on) if row.turns)
        numberings = Numberings(self.study_id, self.prompts, bundle.id_uses, self.warnings)
        numberings.settle(_places_of_bare_ids([*bundle.answers, *votes]))
        self.prompts.add(row for row in (*bundle.prompts, *voted_on) if not row.turns)
        self.prompts.complete(row for row in answered if not row.turns)
        self.prompts.warn()
        return numberings

    def _warn_of_unknown_ids(self) -> None:
        """Where the study has texts, votes on other ids most likely come from a file that numbers them differently."""
        unknown = [prompt.external_id for prompt in self.prompts.new if not prompt.turns and not prompt.is_retired]
        if unknown and any(prompt.turns for prompt in self.prompts.stored.values()):
            self._warn(
                f"Some votes name a prompt that this study lacks ({len(unknown):,} in all, such as '{unknown[0]}'). "
                "They count, but share no prompt with the other votes. Check the ids, or add the file of prompts."
            )

    def _match_models(self, names: list[str]) -> dict[str, Named]:
        stored = Contestant.objects.filter(study=self.study_id)
        by_key = {key: Named(name, pk) for key, name, pk in stored.values_list("key", "name", "pk")}
        personal = set(stored.exclude(owner=None).values_list("key", flat=True))
        for name in dict.fromkeys(names):
            key = name_key(name)
            if key in personal:
                raise ReadError(f"Someone's own variant of a model is named {name}. Use another name in the file.")
            if key not in by_key:
                if len(by_key) - len(personal) >= MAX_MODELS:
                    raise ReadError(f"A study can hold {MAX_MODELS} models. Is the right column read as the model?")
                by_key[key] = Named(name)
                self.new_models.append(by_key[key])
        return {name: by_key[name_key(name)] for name in dict.fromkeys(names)}

    def _add_answers(self, rows: list[AnswerRow]) -> None:
        orphans = []
        for row in rows:
            if prompt := self.prompts.find(row.prompt):
                contestant = self._models[row.model]
                self.answers.add(self.answers.version_answered(prompt, contestant, row), contestant, row)
            else:
                orphans.append(f"{row.where}: no prompt has the id '{row.prompt.prompt_id}'.")
        if orphans and len(orphans) == len(rows):
            lines = ["These answers need their prompts; add that file too.", *orphans[:10]]
            if len(orphans) > 10:
                lines.append(f"And {len(orphans) - 10:,} more.")
            raise ReadError("\n".join(lines))
        self.warnings += map(Notice, orphans)

    def _vote(self, row: VoteRow) -> VoteDraft:
        left = self._models[row.model_a]
        right = self._models[row.model_b]
        if left is right:
            raise ReadError(f"{row.where}: this vote compares {left.name} with itself.")
        prompt = self.prompts.find(row.prompt)

        def shown(
            contestant: Named, replies: tuple[str, ...] | None, calls: Calls, reasoning: tuple[str, ...]
        ) -> AnswerDraft | None:
            if not (prompt and row.prompt and replies):
                return None
            answer = AnswerRow(row.prompt, contestant.name, replies, row.where, tool_calls=calls, reasoning=reasoning)
            return self.answers.add(prompt, contestant, answer)

        left_answer = shown(left, row.answer_a, row.tool_calls_a, row.reasoning_a)
        right_answer = shown(right, row.answer_b, row.tool_calls_b, row.reasoning_b)
        return VoteDraft(row, self._voter(row), prompt, left, right, left_answer, right_answer)

    def _voter(self, row: VoteRow) -> Named:
        kind = Voter.Kind.JUDGE if row.by_judge else self._voter_kind
        key = (kind, row.voter.casefold())
        if key not in self._voters:
            self._voters[key] = Named(row.voter, kind=str(kind))
            self.new_voters.append(self._voters[key])
        return self._voters[key]


def _places_of_bare_ids(rows: list[AnswerRow | VoteRow]) -> dict[PromptRow, str]:
    places: dict[PromptRow, str] = {}
    for row in rows:
        if row.prompt and is_bare_id(row.prompt):
            places.setdefault(row.prompt, row.where)
    return places


def _as_stored(row: VoteRow) -> tuple[str, str, str]:
    return name_key(row.model_a), name_key(row.model_b), CHOICES[row.winner]
