"""An incoming webhook on this machine's loopback address."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SIGNATURE = "unrepeatable"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.paths.append(self.path)
        self.server.posts.append(json.loads(body))
        self.server.may_answer.wait()
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(self.path.encode())  # As an error page might.

    def log_message(self, *_):
        pass


class Channel(ThreadingHTTPServer):
    status = 200

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.paths = []
        self.posts = []
        self.may_answer = threading.Event()
        self.may_answer.set()
        self.address = f"http://127.0.0.1:{self.server_port}/hook?sp=%2Ftriggers%2Frun&sig={SIGNATURE}"

    def handle_error(self, *_):
        """Palate hangs up without reading the reply."""


@contextmanager
def listening_channel():
    with Channel() as channel:
        threading.Thread(target=channel.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield channel
        finally:
            channel.may_answer.set()
            channel.shutdown()
