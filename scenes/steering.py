"""`palate steer serve`, as a process of an installation."""

from contextlib import suppress

import httpx2

from scenes.services import free_port, wait_until


def serve_steered(palate, folder, *, port=None):
    """Returns its base URL. It stops with the installation."""
    port = port or free_port()
    process = palate.start("steering", "steer", "serve", folder, "--port", port)
    url = f"http://127.0.0.1:{port}/v1"

    def is_up():
        assert process.poll() is None, palate.log
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{url}/models", trust_env=False).is_success

    wait_until(is_up, seconds=300, what="the steering server")
    return url
