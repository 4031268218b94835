"""Every setting, driven by the environment. docs/deployment.md lists the variables."""

import re
from pathlib import Path
from typing import Any

import platformdirs
from django.core.exceptions import ImproperlyConfigured

from palate.operations import environment
from palate.operations.secret import stored_secret

env = environment.Environment()
environment.check_web_address(env, "PALATE_OIDC_URL")

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout keeps them beside it.
ASSET_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = environment.data_folder(env, "PALATE_DATA", platformdirs.user_data_dir("palate"))

# Production spans several hosts, so it may not fall back on anything kept in one data directory.
PRODUCTION = env.bool("PALATE_PRODUCTION", False)
DEBUG = env.bool("PALATE_DEBUG", False) and not PRODUCTION
if PRODUCTION and len(env.str("PALATE_SECRET_KEY", "")) < 50:
    raise ImproperlyConfigured(
        "Set PALATE_SECRET_KEY to 50 or more random characters: `openssl rand -hex 32` makes some."
    )
SECRET_KEY_FILE = DATA_DIR / "secret-key"
SECRET_KEY_IS_NEW = not env.str("PALATE_SECRET_KEY", "") and not SECRET_KEY_FILE.exists()
SECRET_KEY = env.str("PALATE_SECRET_KEY", "") or stored_secret(SECRET_KEY_FILE)

PUBLIC_URL = env.str("PALATE_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.host_names(env, "PALATE_ALLOWED_HOSTS")]
if PUBLIC_URL or PRODUCTION:
    address = re.fullmatch(r"https?://([\w.-]+|\[[\w:]+\])(:\d+)?", PUBLIC_URL)
    if not address:
        raise ImproperlyConfigured(
            "Set PALATE_URL to the address that people open, with no path: https://palate.example.org"
        )
    environment.check_web_address(env, "PALATE_URL")
    ALLOWED_HOSTS.append(address[1])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

# Palate speaks plain HTTP itself, so an https address means that a proxy is in front.
BEHIND_HTTPS = PUBLIC_URL.startswith("https://")
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("PALATE_PROXIES", int(BEHIND_HTTPS), least=0)
if BEHIND_HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SESSION_COOKIE_SECURE = True
    CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = env.int("PALATE_HSTS_SECONDS", 30 * 24 * 3600)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "palate",
    "gateway.kept",
    "gateway",
    "exchange",
    "reports",
    "plans.instructions",
    "plans.rounds",
    "plans",
    "judges",
    "rankings",
    "voting",
    "studies",
    "accounts",
    "jobs",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "ninja",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "palate.middleware.accept_any_host_for_monitors",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "palate.middleware.log_requests",
    "csp.middleware.CSPMiddleware",
    "palate.middleware.refuse_large_requests",
    "palate.middleware.LostRaceMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "accounts.middleware.SignInRequiredMiddleware",
    "accounts.middleware.RateLimitMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "accounts.repeats.middleware.RepeatedFormMiddleware",
]
# A ballot takes one vote under its own lock, and the vote's path has no time for further queries.
SELF_GUARDED_ROUTES = {"cast", "undo"}

ROOT_URLCONF = "palate.urls"
WSGI_APPLICATION = "palate.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSET_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "accounts.context.installation",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSET_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # No collectstatic step.

# Database and broker

DATABASES: dict[str, dict[str, Any]] = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "palate.sqlite3"}
}
if env.str("DATABASE_URL", ""):
    DATABASES["default"] = environment.database(env, "DATABASE_URL")
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["CONN_MAX_AGE"] = None
    # Without WAL, the mode and the timeout, concurrent writers get "database is locked".
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    }
else:
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    _options = DATABASES["default"].setdefault("OPTIONS", {})
    # Prepared statements and cursors outlive a transaction, so neither gets through a transaction pooler.
    _keeps_session = env.bool("PALATE_PREPARE", True)
    _options["prepare_threshold"] = 1 if _keeps_session else None
    DATABASES["default"]["DISABLE_SERVER_SIDE_CURSORS"] = not _keeps_session
    _options["pool"] = {
        "min_size": 1,
        "max_size": env.int("PALATE_DATABASE_POOL", 16, least=1),
        "timeout": 15,
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

BROKER_FILE = DATA_DIR / "broker.sqlite3"
BROKER_URL = environment.broker(env, "REDIS_URL") or f"sqla+sqlite:///{BROKER_FILE}"

CACHES = {
    # Sign-in limits must hold across processes, and while Redis is down.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    },
    "process": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 10_000}},
}

# Signing in

AUTH_USER_MODEL = "accounts.Person"
AUTHENTICATION_BACKENDS = ["accounts.sessions.Backend"]
SESSION_ENGINE = "accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "accounts.adapter.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
# A whole office may sign in from one address, so the tight limit is the one on an account.
ACCOUNT_RATE_LIMITS = {"login": "300/m/ip", "login_failed": "30/m/ip,5/5m/key"}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None

OIDC_URL = env.str("PALATE_OIDC_URL", "").rstrip("/")
OIDC_NAME = env.str("PALATE_OIDC_NAME", "your work account")
OIDC_DOMAINS = [domain.strip(" @").lower() for domain in env.list("PALATE_OIDC_DOMAINS", default=[])]
OIDC_TRUST_EMAIL = env.bool("PALATE_OIDC_TRUST_EMAIL", False)
PASSWORDS = env.bool("PALATE_PASSWORDS", True)
if OIDC_URL:
    _auth_method = env.str("PALATE_OIDC_AUTH_METHOD", "").strip().lower()
    if _auth_method not in ("", "client_secret_basic", "client_secret_post"):
        raise ImproperlyConfigured("Set PALATE_OIDC_AUTH_METHOD to client_secret_basic or client_secret_post.")
    _client = {"client_id": env.str("PALATE_OIDC_CLIENT_ID"), "secret": env.str("PALATE_OIDC_SECRET")}
    _server = {"server_url": OIDC_URL, "oauth_pkce_enabled": True, "token_auth_method": _auth_method}
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [{"provider_id": "sso", **_client, "settings": _server}]}}
elif not PASSWORDS:
    raise ImproperlyConfigured("With PALATE_PASSWORDS off, nobody could sign in. Set PALATE_OIDC_URL too.")
SOCIALACCOUNT_ADAPTER = "accounts.single_sign_on.SingleSignOnAdapter"
SOCIALACCOUNT_LOGIN_ON_GET = True

# Of private text. 0 keeps it. Dates reach back only so far.
RETENTION_DAYS = min(max(0, env.int("PALATE_RETENTION_DAYS", 0)), 700_000)

MAIL_ENABLED = bool(env.str("PALATE_EMAIL_URL", ""))
if MAIL_ENABLED:
    environment.check_sender(env, "PALATE_EMAIL_FROM")
    vars().update(env.email_url("PALATE_EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("PALATE_EMAIL_FROM", "palate@localhost")
EMAIL_TIMEOUT = 10

# Off, topics are found by TF-IDF and no model is ever downloaded.
EMBEDDINGS = env.bool("PALATE_EMBEDDINGS", True)

# Limits and headers

# The deadline of one call to a model, with its retries.
CALL_SECONDS = env.int("PALATE_CALL_SECONDS", 300, least=1, most=86_400)

# Where chat tools reach the gateway. People copy it with or without the /v1 that clients need.
environment.check_web_address(env, "PALATE_GATEWAY_URL")
GATEWAY_URL = env.str("PALATE_GATEWAY_URL", "").strip().rstrip("/").removesuffix("/v1")
# How long a stream may take to begin, while another model could answer instead.
GATEWAY_PATIENCE_SECONDS = env.int("PALATE_GATEWAY_PATIENCE_SECONDS", 120, least=1, most=86_400)

MAX_REQUEST_BYTES = 512 * 2**20
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5_000
DATA_UPLOAD_MAX_NUMBER_FILES = 200

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}
CSRF_FAILURE_VIEW = "palate.views.csrf_failure"

LANGUAGE_CODE = "en-gb"
TIME_ZONE = environment.time_zone(env, "PALATE_TIME_ZONE")
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "safe": {"()": "palate.operations.logs.Formatter", "as_json": env.bool("PALATE_LOG_JSON", PRODUCTION)}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["stderr"], "level": environment.log_level(env, "PALATE_LOG_LEVEL")},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        # Below this level they quote requests, queries and template variables.
        **{name: {"level": "WARNING"} for name in ("httpx2", "httpcore2", "psycopg", "urllib3", "markdown_it")},
    },
}
