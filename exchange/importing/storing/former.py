"""Traces that release 0.1 stored without their tool steps. People have voted on them so, and they stay so."""

from collections import defaultdict
from dataclasses import replace

from exchange.importing.storing.answers import AnswerIndex, same_texts
from exchange.importing.storing.drafts import Named
from exchange.importing.storing.prompts import PromptIndex
from exchange.readers.problems import Notice
from exchange.readers.records import AnswerRow, Bundle, PromptRow


def without_stored_traces(
    bundle: Bundle, prompts: PromptIndex, answers: AnswerIndex, models: dict[str, Named], warnings: list[Notice]
) -> Bundle:
    """That release may have cut a trace into other turns, so that today's reading would pass for a new prompt."""

    def is_stored(row: AnswerRow) -> bool:
        prompt = row.former and prompts.find_stored(row.former.prompt)
        if not row.former or not prompt:
            return False
        is_cut_otherwise = len(prompt.turns) != len(row.prompt.turns) or len(prompt.context) != len(row.prompt.context)
        if not row.former.replies:
            return is_cut_otherwise and not prompts.find_stored(row.prompt)
        answer = answers.find(prompt, models[row.model])
        if not answer or any(reply.calls for reply in answer.replies):
            return False
        lacks_a_reply = len(row.former.replies) < len(row.replies) or not any(row.former.replies)
        return same_texts(answer.replies, row.former.replies) and (is_cut_otherwise or not lacks_a_reply)

    formers: dict[PromptRow, list[PromptRow]] = defaultdict(list)
    for row, former in bundle.former_prompts:
        formers[row].append(former)
    known = {row for row in formers if any(map(prompts.find_stored, formers[row])) and not prompts.find_stored(row)}
    new_answers = [row for row in bundle.answers if not (row.former and is_stored(row))]
    count = max(len(bundle.answers) - len(new_answers), len(known))
    if not count:
        return bundle
    warning = (
        f"Traces that the study has already, without their tool steps ({count:,} in all), stay as they are. "
        "To see their steps, import the file into a new study."
    )
    warnings.append(Notice(warning))
    return replace(bundle, prompts=[row for row in bundle.prompts if row not in known], answers=new_answers)
