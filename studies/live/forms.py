"""Forms for live models and endpoints. A secret is never written into a page, not even back to who typed it."""

import json
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from accounts.models import Person
from providers.presets import PRESETS, preset_named
from studies.live import checks
from studies.live.endpoints import draft_endpoint, edited_endpoint, same_address
from studies.live.keys import encrypt_headers, unless_same
from studies.models import TOKEN_PRICES, Endpoint, LiveModel

# htmx keeps the element, with what was typed in it, when the form around it is drawn again.
KEPT = {"hx-preserve": "true", "spellcheck": "false"}
_STORED_AS_TYPED = ("model_id", "system_prompt", *TOKEN_PRICES, "unopened_reasoning", "accepts_images")


class SecretLines(forms.Textarea):
    def format_value(self, value: Any) -> None:
        return None


def _setting(name: str, label: str, kind: type[forms.IntegerField], help_text: str = "") -> forms.Field:
    low, high = checks.SETTING_RANGES[name]
    return kind(label=label, required=False, min_value=low, max_value=high, help_text=help_text)


def _price(label: str) -> forms.Field:
    return forms.FloatField(label=label, required=False, min_value=0, max_value=checks.MAX_PRICE)


class ConnectionForm(forms.Form):
    base_url = forms.CharField(
        label="Base URL",
        required=False,
        validators=[checks.check_base_url],
        widget=forms.TextInput({"spellcheck": "false", "inputmode": "url"}),
    )
    key = forms.CharField(
        label="API key", required=False, widget=forms.PasswordInput(KEPT | {"autocomplete": "new-password"})
    )
    # People paste the key itself here by mistake.
    key_env = forms.CharField(
        label="Environment variable",
        required=False,
        widget=SecretLines(KEPT | {"rows": 1, "class": "one-line"}),
        help_text="Its name, such as OPENAI_API_KEY. It must be set wherever Palate's server and workers run.",
    )


class LiveModelForm(ConnectionForm):
    provider = forms.ChoiceField(required=False)
    model_id = forms.CharField(
        label="Model id",
        required=False,
        max_length=200,
        help_text="Test the connection to choose from a list, or type it.",
    )
    name = forms.CharField(required=False, max_length=200, help_text="How it appears in rankings.")
    accepts_images = forms.BooleanField(
        label="It accepts pictures",
        required=False,
        help_text="Tasks and prompts with a picture go only to models that have this ticked.",
    )
    input_price = _price("Input price")
    output_price = _price("Output price")
    cached_input_price = _price("Cached input price")
    system_prompt = forms.CharField(
        required=False, max_length=checks.MAX_SYSTEM_PROMPT_CHARS, widget=forms.Textarea({"rows": 3})
    )
    max_tokens = _setting("max_tokens", "Token cap", forms.IntegerField)
    temperature = _setting("temperature", "Temperature", forms.FloatField)
    top_p = _setting("top_p", "Top p", forms.FloatField)
    extra_body = forms.CharField(
        label="Extra body fields",
        required=False,
        max_length=checks.MAX_JSON_CHARS,
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        help_text='JSON, such as {"reasoning_effort": "low"}. Not for secrets.',
    )
    headers = forms.CharField(
        label="Extra headers",
        required=False,
        widget=SecretLines(KEPT | {"rows": 2, "autocomplete": "off"}),
        help_text="One to a line, as Name: value. They are stored encrypted and never shown again.",
    )
    no_headers = forms.BooleanField(label="Remove the saved headers", required=False)
    unopened_reasoning = forms.BooleanField(
        label="Hold its text back until </think>",
        required=False,
        help_text="For a model that reasons without an opening tag. Palate ticks this when it sees that happen.",
    )
    keep_both = forms.BooleanField(
        label="Keep the present version in play too, so that the two compete", required=False
    )
    newest_seen = forms.IntegerField(required=False, widget=forms.HiddenInput({"data-first-drawn": True}))

    def __init__(self, data: Any, *, by: Person, saved: LiveModel | None = None, name: str = "") -> None:
        super().__init__(data, initial=_initial(saved, name) if saved else {})
        self.by = by
        self.saved = saved
        # Back empties the boxes for secrets, so one that is left empty keeps what the first of these has.
        self.secret_holders = [saved] if saved else []
        self.endpoints = {str(endpoint.pk): endpoint for endpoint in Endpoint.objects.all()}
        choices: list[Any] = [("", "Choose…")]
        if self.endpoints:
            connected = [(pk, endpoint.name) for pk, endpoint in self.endpoints.items()]
            choices.append(("Already connected", connected))
        presets = [(key, preset.label) for key, preset in PRESETS.items()]
        choices.append(("Connect", presets))
        self.fields["provider"].choices = choices  # type: ignore[attr-defined]

    def clean_system_prompt(self) -> str:
        """As it was saved if only line ends differ, which a browser changes: that is no edit."""
        text = self.cleaned_data["system_prompt"].replace("\r\n", "\n")
        saved = self.saved.system_prompt if self.saved else ""
        return saved if saved.replace("\r\n", "\n").strip() == text else text

    def clean_extra_body(self) -> dict[str, Any]:
        return checks.parse_extra_body(self.cleaned_data["extra_body"])

    def clean_headers(self) -> dict[str, str]:
        headers = {}
        for line in self.cleaned_data["headers"].splitlines():
            if line.strip():
                name, _, value = line.partition(":")
                headers[name.strip()] = value.strip()
        checks.check_headers(headers)
        return headers

    def endpoint(self) -> Endpoint:
        """The chosen one, or an unsaved draft."""
        given = self.cleaned_data
        if endpoint := self.endpoints.get(given["provider"]):
            return endpoint
        base_url = given["base_url"] or preset_named(given["provider"]).base_url
        if not base_url:
            raise ValidationError("Choose a provider, and give its base URL.")
        draft = draft_endpoint(
            base_url, key=given["key"], key_env=given["key_env"], preset=given["provider"], by=self.by
        )
        holder = self._holder_at(draft)
        if holder and holder.endpoint.preset == draft.preset and not (given["key"] or given["key_env"]):
            return holder.endpoint
        return draft

    def _holder_at(self, endpoint: Endpoint) -> LiveModel | None:
        """A saved key or header never goes to another address."""
        return next((model for model in self.secret_holders if same_address(model.endpoint, endpoint)), None)

    def model_fields(self, endpoint: Endpoint) -> dict[str, Any]:
        """LiveModel's fields, but for the endpoint."""
        fields = {name: self.cleaned_data[name] for name in _STORED_AS_TYPED}
        fields["extra_body"] = self.cleaned_data["extra_body"]
        fields["settings"] = self._settings()
        fields["encrypted_headers"] = self._encrypted_headers(endpoint)
        return fields

    def live_model(self) -> LiveModel:
        """As entered, so that it can be tested before it is saved."""
        endpoint = self.endpoint()
        return LiveModel(endpoint, **self.model_fields(endpoint))

    def _settings(self) -> dict[str, Any]:
        """Saved settings that this form has no field for are kept."""
        saved = self.saved.settings if self.saved else {}
        settings = {name: value for name, value in saved.items() if name not in self.fields}
        for name in checks.SETTING_RANGES:
            if self.cleaned_data[name] is not None:
                settings[name] = self.cleaned_data[name]
        return settings

    def _encrypted_headers(self, endpoint: Endpoint) -> str:
        if typed := self.cleaned_data["headers"]:
            return unless_same(encrypt_headers(typed), self.saved.encrypted_headers if self.saved else "")
        holder = self._holder_at(endpoint)
        return holder.encrypted_headers if holder and not self.cleaned_data["no_headers"] else ""

    @property
    def shows_prices(self) -> bool:
        return any(self[name].value() not in (None, "") for name in TOKEN_PRICES)

    @property
    def shows_settings(self) -> bool:
        names = ("system_prompt", *checks.SETTING_RANGES, "extra_body", "headers", "unopened_reasoning")
        return any(self[name].value() not in (None, "", False) for name in names)


def _initial(model: LiveModel, name: str) -> dict[str, Any]:
    initial = {field: getattr(model, field) for field in _STORED_AS_TYPED}
    for setting in checks.SETTING_RANGES:
        initial[setting] = model.settings.get(setting)
    initial["name"] = name
    initial["provider"] = str(model.endpoint.pk)
    initial["extra_body"] = json.dumps(model.extra_body, ensure_ascii=False) if model.extra_body else ""
    return initial


class EndpointForm(ConnectionForm):
    name = forms.CharField(max_length=200, help_text="Members see this name when told who receives their tasks.")
    no_key = forms.BooleanField(label="Send no key", required=False)
    concurrency = forms.IntegerField(
        label="Calls at once",
        min_value=1,
        max_value=checks.MAX_CONCURRENCY,
        help_text="For generating answers, over all studies. People's own tasks come on top, and never wait for these.",
    )

    def __init__(self, data: Any, *, by: Person, endpoint: Endpoint) -> None:
        initial = {"name": endpoint.name, "base_url": endpoint.base_url, "concurrency": endpoint.concurrency}
        super().__init__(data, initial=initial)
        self.by = by
        self.saved = endpoint
        self.fields["base_url"].required = True

    def endpoint(self) -> Endpoint:
        edited = edited_endpoint(self.saved, by=self.by, **self.cleaned_data)
        edited.encrypted_key = unless_same(edited.encrypted_key, self.saved.encrypted_key)
        return edited
