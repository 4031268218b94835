"""Start the provider and the two proxies, each in a process of its own."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.gateway.client import STUDY, Route
from scenes.installation import Installation
from scenes.needs import ROOT
from scenes.resources import family
from scenes.services import free_port, wait_until

# Without these, LiteLLM fetches files from the internet.
LITELLM_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
}


@dataclass(frozen=True)
class Proxy:
    route: Route
    pid: int

    def megabytes(self, field: str) -> float:
        """Resident, over its whole tree: VmRSS now, or VmHWM at the peak.

        The proportional size would flatter the gateway, which shares libraries with Palate's other processes.
        """
        kilobytes = 0
        for member in family(self.pid):
            lines = Path(f"/proc/{member}/status").read_text().splitlines()
            kilobytes += sum(int(line.split()[1]) for line in lines if line.startswith(field))
        return kilobytes / 1024


@contextmanager
def provider(pace: float) -> Iterator[Route]:
    port = free_port()
    with _running([sys.executable, "-m", "benchmarks.gateway.provider", str(port), str(pace)], port, cwd=ROOT):
        yield Route("Direct", port, ["none"])


def start_gateway(palate: Installation, direct: Route) -> Proxy:
    """It stops with the installation."""
    script = f"from benchmarks.gateway.company import fill; fill({_url(direct)!r}, 'company.json')"
    palate.run("shell", "--no-imports", "--command", script)
    tokens = json.loads((palate.folder / "company.json").read_text())
    port = free_port()
    process = palate.start("gateway", "gateway", "--port", port)
    _wait_for(process, port)
    return Proxy(Route("Palate", port, tokens), process.pid)


@contextmanager
def litellm(program: str, direct: Route) -> Iterator[Proxy]:
    """At its lightest: one worker, one model, a master key, and no database, callbacks or request log."""
    key = f"sk-{secrets.token_hex(16)}"
    model = {"model": "openai/paced", "api_base": _url(direct), "api_key": "none"}
    config = {
        "model_list": [{"model_name": STUDY, "litellm_params": model}],
        "general_settings": {"master_key": key},
        "litellm_settings": {"telemetry": False},
    }
    port = free_port()
    command = [program, "--config", "config.yaml", "--host", "127.0.0.1", "--port", str(port), "--num_workers", "1"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(json.dumps(config))
        # Nothing else is inherited, since it would take up a DATABASE_URL or a provider's key.
        env = {"PATH": os.environ["PATH"], "HOME": folder, "LITELLM_MODE": "PRODUCTION", "LITELLM_LOG": "ERROR"}
        with _running(command, port, cwd=folder, env=env | LITELLM_OFFLINE) as process:
            yield Proxy(Route("LiteLLM", port, [key]), process.pid)


def _url(route: Route) -> str:
    return f"http://127.0.0.1:{route.port}/v1"


@contextmanager
def _running(command: list[str], port: int, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            _wait_for(process, port)
            yield process
        finally:
            process.kill()


def _wait_for(process: subprocess.Popen[bytes], port: int) -> None:
    def listens() -> bool:
        assert process.poll() is None, f"{process.args!r} ended before it listened"
        socket.create_connection(("127.0.0.1", port)).close()
        return True

    wait_until(listens, seconds=120, what=f"a server on port {port}")
