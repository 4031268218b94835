import subprocess
import sys

CHILD = """
import sys, time
from jobs.lifeline import exit_when_stdin_closes
exit_when_stdin_closes(7)
print(repr(sys.stdin.read()), flush=True)
time.sleep(600)
"""


def test_a_child_finds_its_input_free_while_the_parent_lives_and_ends_with_the_parent():
    with subprocess.Popen([sys.executable, "-c", CHILD], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"''"
        assert child.poll() is None
        child.stdin.close()
        assert child.wait(timeout=60) == 7
