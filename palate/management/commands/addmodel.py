import json
import os
from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from palate.management.base import DatabaseCommand
from providers.presets import PRESETS
from studies.lifecycle import find_or_create_study
from studies.live.checks import SETTING_RANGES, parse_extra_body
from studies.live.endpoints import add_live_model, save_endpoint


class Command(DatabaseCommand):
    help = "Add a live model to a study. This makes no call to the model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="NAME", help="how it appears in rankings")
        add("--study", required=True, metavar="SLUG", help="created, open to everyone, if it is new")
        add("--url", required=True, metavar="BASE_URL", help="the part before /chat/completions")
        add("--model", required=True, metavar="ID", help="the model's name on that server")
        add("--key-env", default="", metavar="VAR", help="the environment variable that holds the key")
        add("--preset", default="", choices=PRESETS, metavar="NAME", help="%(choices)s (default: by the URL)")
        add("--images", action="store_true", help="the model accepts pictures")
        add("--system-prompt", default="", metavar="TEXT")
        add("--max-tokens", type=int, metavar="N", help="the token cap for each reply")
        add("--temperature", type=float, metavar="T")
        add("--top-p", type=float, metavar="P")
        add("--extra-body", default="", metavar="JSON", help="more fields for each request")
        add("--input-price", type=float, metavar="USD", help="for a million tokens")
        add("--output-price", type=float, metavar="USD", help="for a million tokens")
        add("--cached-input-price", type=float, metavar="USD", help="for a million tokens (default: the input price)")
        add("--concurrency", type=int, metavar="N", help="calls at once on this endpoint (at first: 4; Ollama: 1)")
        add("--json", action="store_true", help="print the result as JSON")

    def handle(self, *args: Any, name: str, url: str, model: str, key_env: str, **options: Any) -> None:
        settings = {setting: options[setting] for setting in SETTING_RANGES if options[setting] is not None}
        with transaction.atomic():
            study = find_or_create_study(options["study"])
            contestant = add_live_model(
                study,
                name,
                base_url=url,
                model_id=model,
                key_env=key_env,
                settings=settings,
                extra_body=parse_extra_body(options["extra_body"]),
                preset=options["preset"],
                system_prompt=options["system_prompt"],
                accepts_images=options["images"],
                input_price=options["input_price"],
                output_price=options["output_price"],
                cached_input_price=options["cached_input_price"],
            )
            if contestant.endpoint and options["concurrency"] is not None:
                contestant.endpoint.concurrency = options["concurrency"]
                save_endpoint(contestant.endpoint, by=None)
        if key_env and not os.environ.get(key_env):
            self.stderr.write("That environment variable is not set here. Palate's server and workers will need it.")
        if options["json"]:
            self.stdout.write(json.dumps({"study": study.slug, "model": contestant.name}))
        else:
            self.stdout.write(f"Added {contestant} to '{study.slug}'. Next: palate generate --study {study.slug}")
