"""The releases' folders, and reading their files."""

import json
import lzma
from pathlib import Path

RELEASES = sorted(keys.parent for keys in Path(__file__).resolve().parent.glob("v*/keys.json"))


def unpack(release, name):
    return lzma.decompress((release / f"{name}.xz").read_bytes())


def read_record(release, name):
    return json.loads(unpack(release, f"{name}.json"))


def read_keys(release):
    return json.loads((release / "keys.json").read_text())
