"""Keeping a file's scores, each set as a judge that an admin can run."""

from collections import defaultdict
from collections.abc import Mapping

from exchange.importing.storing.bulk import insert
from exchange.importing.storing.drafts import AnswerDraft
from exchange.readers.problems import Notice, ReadError
from judges.editing import add_judge
from judges.models import Judge, Opinion
from studies.models import Batch
from voting.models import Voter

UNNAMED = "Uploaded scores"

Scores = dict[str, dict[AnswerDraft, float]]  # By the judge's name.


def new_scores(study_id: int, given: Mapping[tuple[str, AnswerDraft], float], warnings: list[Notice]) -> Scores:
    """Those of `given`, by scorer and answer, that the study lacks. A stored score is never overwritten."""
    by_name: Scores = defaultdict(dict)
    for (scorer, answer), score in given.items():
        by_name[scorer or UNNAMED][answer] = score
    for name, scores in by_name.items():
        voters = Voter.objects.filter(study=study_id, kind=Voter.Kind.JUDGE, name=name)
        if voters.exclude(judge__kind=Judge.Kind.UPLOADED).exists():
            raise ReadError(f"The judge {name} does not go by uploaded scores. Give these scores another judge's name.")
        stored = dict(Opinion.objects.filter(judge__voter__in=voters).values_list("answer", "value"))
        changed = sum(stored.get(answer.pk, score) != score for answer, score in scores.items())
        if changed:
            warning = f"{name} has other scores for {changed:,} of these answers already, which are kept."
            warnings.append(Notice(warning))
        by_name[name] = {answer: score for answer, score in scores.items() if answer.pk not in stored}
        if by_name[name]:
            warnings.append(Notice(f"To turn the scores into verdicts, run the judge “{name}” under Set up."))
    return {name: scores for name, scores in by_name.items() if scores}


def write_scores(by_name: Scores, batch: Batch) -> None:
    for name, scores in by_name.items():
        judge = batch.study.judges.filter(voter__name=name).first()
        judge = judge or add_judge(batch.study, name, Judge.Kind.UPLOADED, by=batch.created_by)
        rows = ((answer.pk, score) for answer, score in scores.items())
        insert(Opinion, ("answer", "value"), rows, judge=judge.pk, turns=0, batch=batch.pk)
