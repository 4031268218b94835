"""A judge's verdicts beside a vote file: which votes they cover, and whether they can be used."""

from exchange.rank.matching import PromptKeys, models_of, respell_models
from exchange.readers import Notice, ReadError, VoteLog
from exchange.readers.cells.values import listed


def match_verdicts(log: VoteLog, verdicts: VoteLog, unseen: VoteLog | None) -> int:
    """Give the logs the same keys, and count the votes whose two answers the judge has both seen.

    Raises ReadError if the verdicts can say nothing of the votes.
    """
    _check_voters(log, verdicts)
    keys = PromptKeys()
    keys.apply(log)
    known_models = models_of(log)
    for other in (unseen, verdicts):
        if other is not None:
            keys.apply(other)
            respell_models(other, known_models)
            known_models |= models_of(other)
    _check_models(log, verdicts)
    covered = _count_covered(log, verdicts)
    if not covered:
        verdicts.warnings.append(
            Notice(
                f"{verdicts.name}: no verdict is on the answers of any vote, so only its view of each model as a whole "
                "is used. Give both files the same prompt_id, or the same prompt."
            )
        )
    return covered


def _check_voters(log: VoteLog, verdicts: VoteLog) -> None:
    """Votes would predict themselves perfectly, and so earn a weight that means nothing."""
    judges = set(verdicts.voter) - {""}
    voters = {voter.casefold() for voter in set(log.voter)}
    if shared := [judge for judge in judges if judge.casefold() in voters]:
        raise ReadError(
            f"{verdicts.name}: should hold a judge's verdicts, but its voters also vote in {log.name}: "
            f"{listed(shared)}."
        )
    if len(judges) > 1:
        warning = f"{verdicts.name}: names {len(judges):,} judges ({listed(judges)}), who count as one."
        verdicts.warnings.append(Notice(warning))


def _check_models(log: VoteLog, verdicts: VoteLog) -> None:
    voted_on = models_of(log)
    judged = models_of(verdicts)
    if voted_on and not voted_on & judged:
        raise ReadError(
            f"{verdicts.name}: judges none of the models in {log.name}. "
            f"It has {listed(judged)}, and the votes have {listed(voted_on)}."
        )
    if unjudged := voted_on - judged:
        warning = f"{verdicts.name}: has no verdict on some models ({len(unjudged):,} in all): {listed(unjudged)}."
        verdicts.warnings.append(Notice(warning))


def _count_covered(log: VoteLog, verdicts: VoteLog) -> int:
    judged = set()
    for models in (verdicts.model_a, verdicts.model_b):
        judged |= {(key, model) for key, model in zip(verdicts.prompt_key, models, strict=True) if key}
    rows = zip(log.prompt_key, log.model_a, log.model_b, strict=True)
    return sum((key, left) in judged and (key, right) in judged for key, left, right in rows)
