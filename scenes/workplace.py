"""The example study's simulated texts, as the files that an admin would upload."""

import json

from palate.example.texts import load_example

TERSE_MODEL = "Ambrel"  # It writes by far the shortest answers.


def list_prompt_lines(count):
    """The shortest prompts, as JSON lines. Small models have little room."""
    texts = sorted((prompt.turns[0] for prompt in load_example().prompts), key=len)
    return [json.dumps({"prompt": text}) for text in texts[:count]]


def write_answer_files(folder):
    """One file for each model. Returns their paths."""
    example = load_example()
    paths = []
    for model, answers in example.answers.items():
        records = [
            {"prompt": prompt.turns[0], "topic": prompt.topic, "model": model, "answer": answers[prompt.id][0]}
            for prompt in example.prompts
        ]
        path = folder / f"{model}.json"
        path.write_text(json.dumps(records), encoding="utf-8")
        paths.append(path)
    return paths
