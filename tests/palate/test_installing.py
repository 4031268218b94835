"""What `make run` and the image install. `.ci/check-platforms` resolves it for other systems."""

import re
import subprocess
import tomllib

import pytest

from scenes.needs import ROOT, program

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def commands_of(*arguments):
    command = [program("make"), "--dry-run", "--always-make", *arguments]
    return subprocess.check_output(command, cwd=ROOT, env={"PATH": "/usr/bin:/bin"}, text=True).splitlines()


@pytest.mark.parametrize(("system", "folder"), [("", ".venv/bin"), ("Windows_NT", ".venv/Scripts")])
def test_make_run_installs_no_test_tool_and_no_extra(system, folder):
    commands = commands_of("run", f"OS={system}")
    (install,) = [command for command in commands if "--editable" in command]
    assert install.endswith("--constraint requirements.lock --editable .")
    assert commands[-1].strip() == f"{folder}/palate serve"
    assert set(re.findall(r"\.venv/(?:bin|Scripts)", " ".join(commands))) == {folder}


def test_the_oldest_and_newest_python_that_are_claimed_are_the_ones_resolved():
    claimed = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["project"]["classifiers"]))
    assert PROJECT["project"]["requires-python"] == f">={claimed[0]}"
    assert f"Python {claimed[0]} to {claimed[-1]}" in (ROOT / "README.md").read_text()
    assert f"pythons=({claimed[0]} {claimed[-1]})" in (ROOT / ".ci" / "check-platforms").read_text()


def test_the_image_is_built_from_the_wheels_sources_and_nothing_else_in_the_checkout():
    wheel = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {
        *wheel["packages"],
        *wheel["force-include"],
        "LICENSE",
        "README.md",
        "pyproject.toml",
        "requirements.lock",
    }
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule.startswith("!")} == needed


def test_the_image_works_in_its_users_own_folder_and_has_the_topic_model():
    steps = (ROOT / "Dockerfile").read_text()
    (folder,) = re.findall(r"^WORKDIR (\S+)$", steps, re.MULTILINE)
    assert re.search(rf"install -d -o palate .*{folder}$", steps, re.MULTILINE)
    assert '"/src[embeddings]"' in steps
