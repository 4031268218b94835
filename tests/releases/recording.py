"""Writes a release's folder. Run it with the Python of that release's checkout: see README.md."""

import json
import lzma
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECRET_KEY = "the secret key of a simulated installation"


def run_python(data, *arguments):
    environment = {
        "DJANGO_SETTINGS_MODULE": "palate.settings",
        "OPENBLAS_NUM_THREADS": "1",
        "PALATE_ALLOWED_HOSTS": "testserver",
        "PALATE_DATA": str(data),
        "PALATE_EMBEDDINGS": "off",
        "PATH": os.environ["PATH"],
    }
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, cwd=data, stdout=subprocess.PIPE, check=True).stdout


def write_packed(path, content):
    for local in (HERE.parent.parent, Path(sys.prefix).parent, tempfile.gettempdir(), socket.gethostname()):
        if len(str(local)) > 3 and str(local).encode() in content:
            sys.exit(f"{path.name} would name this machine: {local}")
    path.write_bytes(lzma.compress(content))


def record_release(folder, data):
    (data / "secret-key").write_text(SECRET_KEY)
    keys = json.loads(run_python(data, folder / "scene.py")) | {"secret_key": SECRET_KEY}
    (folder / "keys.json").write_text(json.dumps(keys, indent=2) + "\n")

    run_python(data, "-m", "palate", "backup", data / "backup")
    write_packed(folder / "backup.sqlite3.xz", (data / "backup").read_bytes())
    with closing(sqlite3.connect(data / "palate.sqlite3")) as database:
        database.execute("VACUUM")  # Free pages hold deleted rows.
    write_packed(folder / "database.sqlite3.xz", (data / "palate.sqlite3").read_bytes())

    scripts = {
        "visit": ["visiting.py", folder / "keys.json", "full", "migrate"],
        "interface": ["interface.py"],
        "python_calls": ["python_calls.py", folder],
    }
    for name, (script, *arguments) in scripts.items():
        write_packed(folder / f"{name}.json.xz", run_python(data, HERE / script, *arguments))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record_release(HERE / sys.argv[1], Path(scratch))
