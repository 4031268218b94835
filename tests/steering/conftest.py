from importlib.util import find_spec

from scenes.needs import RUN_ALL

# These need the steering extra. Where all tests are to run, its absence is an error.
if RUN_ALL or find_spec("peft"):
    from tests.steering.tiny import model_folder, reader, served, trained, writer  # noqa: F401
else:
    collect_ignore_glob = ["test_*.py"]
