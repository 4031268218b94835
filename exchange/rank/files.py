"""Reading the files that `palate rank` is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from exchange.rank.verdicts import match_verdicts
from exchange.readers import Notice, Options, ReadError, VoteLog, read_verdicts, read_vote_log


@dataclass(frozen=True)
class Files:
    votes: VoteLog
    unseen: VoteLog | None  # The rows to predict.
    verdicts: VoteLog | None
    votes_covered: int  # By the verdicts.

    @property
    def notices(self) -> list[Notice]:
        logs = [log for log in (self.votes, self.unseen, self.verdicts) if log is not None]
        return [notice for log in logs for notice in log.warnings]


def read_all(
    path: Path, *, predict: Path | None, verdicts: Path | None, encoding: str, columns: Mapping[str, str]
) -> Files:
    """Without a file of verdicts, one of Palate's exports brings those that gave its study a head start."""
    options = Options(encoding=encoding, columns=columns)
    votes = read_vote_log(path, options=options)
    unseen = None if predict is None else read_vote_log(predict, need_winner=False, options=options)
    judged = votes.verdicts if verdicts is None else read_verdicts(verdicts, options=options)
    logs = [log for log in (votes, unseen, judged) if log is not None]
    for column, refusal in votes.unmapped.items():  # One mapping serves every file.
        if all(column in log.unmapped for log in logs if log is not votes.verdicts):
            raise ReadError(refusal)
    if not judged:
        return Files(votes, unseen, None, 0)
    if verdicts == path and judged.voter == votes.voter:
        raise ReadError(f"{path.name}: cannot be both people's votes and a judge's verdicts.")
    return Files(votes, unseen, judged, match_verdicts(votes, judged, unseen))
