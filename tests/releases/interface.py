"""What programs written against Palate rely on, as JSON. Runs on a release and on today's code alike."""

import argparse
import json
import os
import re
import runpy
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from unittest import mock

import django
from celery import current_app
from django.apps import apps
from django.conf import global_settings
from django.core.management import get_commands, load_command_class
from django.test import Client
from django.urls import get_resolver

from jobs import registry

# Between them, these take every branch of the settings. Nothing connects to the addresses.
ENVIRONMENTS = {
    "default": {"PALATE_SECRET_KEY": "simulated"},
    "production": {
        "DATABASE_URL": "postgres://palate@database.invalid/palate",
        "PALATE_ALLOWED_HOSTS": "other.example.org",
        "PALATE_DATABASE_POOL": "7",
        "PALATE_EMAIL_FROM": "palate@example.org",
        "PALATE_EMAIL_URL": "smtp://mail.invalid:2525",
        "PALATE_HSTS_SECONDS": "60",
        "PALATE_OIDC_CLIENT_ID": "simulated",
        "PALATE_OIDC_SECRET": "simulated",
        "PALATE_OIDC_URL": "https://sign-on.invalid",
        "PALATE_PRODUCTION": "true",
        "PALATE_SECRET_KEY": "simulated" * 6,
        "PALATE_TIME_ZONE": "Europe/Paris",
        "PALATE_URL": "https://palate.example.org",
        "REDIS_URL": "redis://broker.invalid",
    },
}
DJANGO_SETTINGS = ("DEBUG", "DEFAULT_FROM_EMAIL", "EMAIL_HOST", "SECRET_KEY", "SECURE_HSTS_SECONDS", "TIME_ZONE")


def describe_routes(patterns, prefix=""):
    """The names of each pattern. What a view calls its parameters is its own affair."""
    routes = {}
    for each in patterns:
        pattern = prefix + re.sub(r"<(\w+:)?\w+>", r"<\1>", str(each.pattern))
        if hasattr(each, "url_patterns"):
            routes |= describe_routes(each.url_patterns, pattern)
        else:
            routes.setdefault(pattern, {})[each.name] = True
    return routes


def describe_flags(parser):
    flags = {}
    positions = iter(range(len(parser._actions)))
    for action in parser._actions:
        flag = {"required": action.required, "values": action.nargs}
        if action.choices:
            flag["choices"] = dict.fromkeys(map(str, action.choices), True)
        if isinstance(action.default, int | float):
            flag["default"] = action.default
        for name in action.option_strings or [f"argument {next(positions)}"]:
            flags[name] = flag
    return flags


def find_rank_parser():
    """`rank` is no Django command, so its parser is caught as it prints its help."""
    with (
        mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help,
        mock.patch.object(sys, "argv", ["palate", "rank", "--help"]),
        suppress(SystemExit),
    ):
        runpy.run_module("palate", run_name="__main__")
    return print_help.call_args.args[0]


def describe_commands():
    commands = {"rank": describe_flags(find_rank_parser())}
    for name, app in get_commands().items():
        if app.partition(".")[0] not in ("django", "allauth", "ninja"):
            commands[name] = describe_flags(load_command_class(app, name).create_parser("palate", name))
    return commands


def describe_settings(environment):
    """The variables that the settings read in this environment, and what some of them come to."""
    mapping = type(os.environ)
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, environment | {"PALATE_DATA": folder}, clear=True),
        mock.patch.object(mapping, "__getitem__", autospec=True, side_effect=mapping.__getitem__) as read,
    ):
        settings = vars(global_settings) | runpy.run_path(find_spec("palate.settings").origin)
        names = [call.args[1] for call in read.call_args_list]
    return {
        "variables": {name: True for name in names if name.startswith(("PALATE_", "DATABASE_", "REDIS_"))},
        "values": {name: settings[name] for name in DJANGO_SETTINGS},
        "hosts": dict.fromkeys(settings["ALLOWED_HOSTS"], True),
        "database": settings["DATABASES"]["default"]["ENGINE"],
    }


def find_analysis_parts():
    """The dotted path of each part's finder, by its key."""
    if find_spec("rankings.part_registry"):
        parts = import_module("rankings.part_registry").list_parts()
        return {part.key: part.finder for part in parts}
    return import_module("rankings.background").ANALYSIS_PARTS  # Where the first release lists them.


def describe_stored_names():
    current_app.loader.import_default_modules()
    models = apps.get_models(include_auto_created=True)
    return {
        "job_kinds": {name: str(kind.queue) for name, kind in registry.kinds.items()},
        "tasks": {name: True for name in current_app.tasks if not name.startswith("celery.")},
        "analysis_parts": dict.fromkeys(find_analysis_parts(), True),
        "app_label_by_table": {model._meta.db_table: model._meta.app_label for model in models},
    }


def describe_interface():
    return {
        "openapi": Client().get("/api/v1/openapi.json").json(),
        "routes": describe_routes(get_resolver().url_patterns),
        "commands": describe_commands(),
        "settings": {name: describe_settings(environment) for name, environment in ENVIRONMENTS.items()},
        "stored_names": describe_stored_names(),
    }


if __name__ == "__main__":
    django.setup()
    print(json.dumps(describe_interface()))
