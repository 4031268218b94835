"""A stand-in for an OpenID provider on loopback, and simulated claims in the shapes that four providers document."""

import base64
import json
import threading
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import jwt

TENANT = "aaaabbbb-0000-cccc-1111-dddd2222eeee"
ACCESS_TOKEN = "simulated-access-token"
NAME = "Ada Example"


@dataclass
class Account:
    token: dict
    userinfo: dict


def _present(claims):
    return {name: value for name, value in claims.items() if value is not None}


def entra(email, sub="1", **changes):
    """Userinfo cannot be customised, so the optional claims are in the ID token alone."""
    shared = {"sub": sub, "name": NAME, "email": email}
    token = {"tid": TENANT, "ver": "2.0", "preferred_username": "ada@example.org", "xms_edov": True, "acct": 0}
    return Account(_present(shared | token | changes), _present(shared))


def google(email, sub="1", **changes):
    claims = {"sub": sub, "name": NAME, "email": email, "email_verified": True, "hd": email.rpartition("@")[2]}
    return Account(_present(claims | changes), _present(claims | changes))


def okta(email, sub="1"):
    """Someone from a directory. The code flow's ID token is thin: it lacks `email_verified`."""
    shared = {"sub": sub, "name": NAME, "email": email, "preferred_username": email}
    return Account(shared | {"ver": 1, "idp": "00o1simulated", "amr": ["pwd"]}, shared | {"email_verified": False})


def keycloak(email, sub="1", **changes):
    claims = {"sub": sub, "name": NAME, "email": email, "email_verified": True, "preferred_username": "ada"} | changes
    return Account(_present(claims) | {"typ": "ID"}, _present(claims))


class Provider(HTTPServer):
    issuer = ""
    client = ("", "")  # Its id and secret.
    auth_method = "client_secret_post"  # The one that the client is registered with. Discovery offers both.
    account = None
    token_reply = None  # A status and a body, in place of the tokens.

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/.well-known/openid-configuration":
            self._reply(200, self._discovery())
        elif self.path == "/userinfo" and self.headers["Authorization"] == f"Bearer {ACCESS_TOKEN}":
            self._reply(200, self.server.account.userinfo)
        else:
            self._reply(200 if self.path.startswith("/empty") else 404, {})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.server.token_reply:
            self._reply(*self.server.token_reply)
        elif self._client(form) != self.server.client:
            self._reply(401, {"error": "invalid_client"})
        else:
            self._reply(200, {"access_token": ACCESS_TOKEN, "token_type": "Bearer", "id_token": self._id_token()})

    def _discovery(self):
        url = self.server.url
        return {
            "issuer": self.server.issuer,
            "authorization_endpoint": f"{url}/authorize",
            "token_endpoint": f"{url}/token",
            "userinfo_endpoint": f"{url}/userinfo",
            "jwks_uri": f"{url}/keys",
            "token_endpoint_auth_methods_supported": ["client_secret_basic", "client_secret_post"],
        }

    def _client(self, form):
        if self.server.auth_method == "client_secret_post":
            return form.get("client_id"), form.get("client_secret")
        encoded = self.headers.get("Authorization", "").removeprefix("Basic ")
        return tuple(base64.b64decode(encoded).decode().split(":"))

    def _id_token(self):
        """Any key will do: a token that comes straight from the token endpoint is trusted for its connection."""
        now = int(time.time())
        standard = {"iss": self.server.issuer, "aud": self.server.client[0], "iat": now, "exp": now + 3600}
        standard["jti"] = str(uuid.uuid4())  # As from Okta and Keycloak. allauth remembers it, against replays.
        return jwt.encode(standard | self.server.account.token, "simulated" * 4)

    def _reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def running_provider():
    with Provider(("127.0.0.1", 0), _Handler) as provider:
        threading.Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        yield provider
        provider.shutdown()
