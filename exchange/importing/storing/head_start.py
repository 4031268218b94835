"""The judge whom one of Palate's exports marks as giving a head start."""

from collections.abc import Mapping, Sequence

from exchange.importing.storing.drafts import Named
from exchange.readers.problems import Notice
from exchange.readers.records import VoteRow
from voting.models import Vote, Voter


def judge_to_adopt(
    study_id: int, votes: Sequence[VoteRow], judges: Mapping[str, Named], warnings: list[Notice]
) -> Named | None:
    """It travels only into a study that has no votes, so that a file never changes how a running study is ranked."""
    marked = next((vote.voter for vote in votes if vote.gives_head_start), None)
    if marked is None:
        return None
    judge = judges[marked.casefold()]
    present = Voter.objects.filter(study=study_id, gives_head_start=True).first()
    if present and present.pk == judge.pk:
        return None
    if present or Vote.objects.filter(study=study_id).ranked().exists():
        warning = f"{judge.name} gave a head start where these votes came from. To do so here, choose it under Set up."
        warnings.append(Notice(warning))
        return None
    warnings.append(Notice(f"{judge.name} gives the rankings a head start, as it did where these votes came from."))
    return judge
