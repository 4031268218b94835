"""A study's prompts and answers. Nobody's private tasks are among them."""

from collections.abc import Iterator

from django.db.models import QuerySet

from exchange.exports.tables import PAGE, PROMPT_EXTRAS, Row, Table, Turns, calls_cell, pages, prompt_cells, replies_of
from studies.models import Answer, Prompt, Reply, Study

MEASURES = ("input_tokens", "output_tokens", "latency_ms", "cost")


def prompts_table(study: Study) -> Table:
    prompts = study.prompts.shared().exclude(turns=[]).select_related("topic")
    return Table("prompts", ("prompt_id", "prompt", "topic", "context", *PROMPT_EXTRAS), _prompt_rows(prompts))


def answers_table(study: Study) -> Table:
    columns = ("prompt_id", "prompt", "topic", "context", "model", "answer", "status", *MEASURES)
    return Table("answers", (*columns, *PROMPT_EXTRAS, "tool_calls"), _answer_rows(study))


def _prompt_rows(prompts: QuerySet[Prompt]) -> Iterator[Row]:
    for page in pages(prompts):
        yield from map(prompt_cells, page)


def _answer_rows(study: Study) -> Iterator[Row]:
    names = dict(study.contestants.shared().values_list("pk", "name"))
    # By prompt, so that each page is a short walk along an index whatever else the database holds.
    for page in pages(study.prompts.shared().select_related("topic")):
        cells = {prompt.pk: prompt_cells(prompt) for prompt in page}
        found = Answer.objects.filter(prompt__in=cells).order_by("prompt", "pk")
        rows = found.values_list("pk", "prompt", "contestant", "status", named=True)
        answers = [answer for answer in rows if answer.contestant in names]
        for start in range(0, len(answers), PAGE):
            some = answers[start : start + PAGE]
            replies = replies_of(answer.pk for answer in some)
            for answer in some:
                row = cells[answer.prompt] | {"model": names[answer.contestant], "status": answer.status}
                yield row | _reply_cells(replies[answer.pk])


def _reply_cells(replies: list[Reply]) -> Row:
    texts = [reply.text for reply in replies]
    cells: Row = {"answer": Turns(texts or [""]), "tool_calls": calls_cell(replies)}
    for measure in MEASURES:
        cells[measure] = _total([getattr(reply, measure) for reply in replies])
    return cells


def _total(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
