"""Reading a file as an import does and as `palate rank` does, which have to agree."""

import tempfile
from pathlib import Path

from exchange.readers import Options, read_vote_log
from scenes.files.building import read, votes

FILES = Path(__file__).parent / "column_files"


def sample(name):
    return (FILES / name).read_text(encoding="utf-8")


def ranked(text, **columns):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "f"
        path.write_text(text, encoding="utf-8")
        log = read_vote_log(path, options=Options(columns=columns))
    return list(zip(log.voter, log.model_a, log.model_b, log.winner, strict=True))


def agreed_votes(text, **columns):
    imported = votes(read(text, columns=columns))
    assert ranked(text, **columns) == imported
    return imported


def winners(cast):
    return [{"model_a": left, "model_b": right}.get(winner, winner) for _, left, right, winner in cast]
