"""Asking a steering server what it has, and giving a study the contestants and judges to compare it with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pydantic
from django.core.exceptions import ValidationError
from django.db import transaction

from judges.editing import add_judge
from judges.models import Judge
from judges.profiles import add_profile
from judges.steered.finding import are_set_alike, by_name
from providers import transport
from providers.calls import CallError, Fault
from providers.diagnosis import LIST_DEADLINE_S
from steering.names import STEERED, VANILLA, Method, ModelName, read_name, reward_name
from steering.preferences import Profile, full_name, spell
from studies.live.calling import target_of
from studies.live.endpoints import add_model_at, keep_endpoint
from studies.live.keys import KeyUnavailable
from studies.models import TOKEN_PRICES, Contestant, Endpoint, LiveModel, Study

USUAL_SETTINGS = {"max_tokens": 256}
_CALLING = ("endpoint", "model_id", "system_prompt", "settings", "extra_body", "encrypted_headers", "refuses_schema")


class Offer(pydantic.BaseModel):
    """What `/v1/steering` says."""

    models: list[str]
    trained_on: list[str]

    @property
    def profiles(self) -> list[Profile]:
        names = filter(None, map(read_name, self.models))
        return list(dict.fromkeys(name.profile for name in names if name.profile))


@dataclass(frozen=True)
class Lineup:
    endpoint: Endpoint
    profiles: Sequence[Profile]
    models: dict[ModelName, Contestant]
    # By preference.
    reward_judges: dict[str, Judge]
    language_judges: dict[str, Judge]

    def methods(self, profile: Profile) -> dict[Method, Contestant]:
        """With the plain model."""
        return {name.method: self.models[name] for name in _names_for([profile])}


def ask_offer(endpoint: Endpoint) -> Offer:
    try:
        target = target_of(LiveModel(endpoint=endpoint, model_id=str(VANILLA)))
        offer = Offer.model_validate(transport.run(transport.fetch_json(target, "steering"), LIST_DEADLINE_S))
    except KeyUnavailable as error:
        raise ValidationError(str(error)) from None
    except (CallError, pydantic.ValidationError) as error:
        if isinstance(error, CallError) and error.fault not in (Fault.WRONG_PATH, Fault.UNKNOWN_MODEL):
            raise ValidationError(str(error)) from None
        raise ValidationError("That is not the address that `palate steer serve` prints, which ends in /v1.") from None
    if not offer.profiles:
        raise ValidationError("That server has only a reward model. `palate judge --route classify` can use it.")
    return offer


def choose_profiles(offer: Offer, wanted: Sequence[Profile]) -> list[Profile]:
    for profile in wanted:
        if profile not in offer.profiles:
            served = ", ".join(map(spell, offer.profiles))
            raise ValidationError(f"That server does not have {spell(profile)}. It has: {served}.")
    return [profile for profile in offer.profiles if profile in wanted or not wanted]


@transaction.atomic
def line_up(
    study: Study, draft: Endpoint, profiles: Sequence[Profile], settings: Mapping[str, Any], judge: Judge | None
) -> Lineup:
    """Adds only what the study lacks. `judge` is a language model, which is copied for each preference."""
    endpoint = keep_endpoint(draft, by=None)
    ends = sorted({end for profile in profiles for end in profile})
    return Lineup(
        endpoint,
        profiles,
        models=_find_or_add_models(study, endpoint, _names_for(profiles), settings),
        reward_judges={end: _reward_judge(study, endpoint, end) for end in ends},
        language_judges={end: _language_judge(judge, end) for end in ends} if judge else {},
    )


def _names_for(profiles: Sequence[Profile]) -> list[ModelName]:
    """For one preference the tuned model is the soup, and two alike would waste people's votes."""
    names = [VANILLA]
    for profile in profiles:
        methods = [method for method in STEERED if method is not Method.TUNED or len(profile) > 1]
        names += [ModelName(method, profile) for method in methods]
    return names


def _find_or_add_models(
    study: Study, endpoint: Endpoint, names: list[ModelName], asked: Mapping[str, Any]
) -> dict[ModelName, Contestant]:
    known = by_name(study.contestants.live(), endpoint.pk)
    settings = known[VANILLA].settings if VANILLA in known else USUAL_SETTINGS | dict(asked)
    if settings != settings | dict(asked):
        raise ValidationError("The study has these models with other settings. Leave those out, or use a new study.")
    for name in names:
        if name in known:
            continue
        if study.contestants.filter(name__iexact=str(name)).exists():
            raise ValidationError(
                f"The study has a model named '{name}' that is retired, or is not at {endpoint.base_url}. "
                "Bring it back, rename it, or use a new study."
            )
        known[name] = add_model_at(endpoint, study, str(name), model_id=str(name), settings=settings, by=None)
    for name in names:
        if not are_set_alike(known[name], known[VANILLA]):
            raise ValidationError(
                f"'{known[name]}' and '{known[VANILLA]}' differ in their settings or system prompts, "
                "so comparing them would not be fair. Make those the same, or use a new study."
            )
    return {name: known[name] for name in names}


def _reward_judge(study: Study, endpoint: Endpoint, end: str) -> Judge:
    identity: dict[str, Any] = {"endpoint": endpoint, "model_id": reward_name(end), "route": "classify"}
    known = study.judges.filter(**identity).first()
    return known or add_judge(study, reward_name(end), Judge.Kind.REWARD, by=None, **identity)


def _language_judge(original: Judge, end: str) -> Judge:
    study = original.study
    name = f"{str(original)[:180]} ({end})"
    profile = add_profile(study, [full_name(end)])
    known = study.judges.filter(voter__name=name, profile=profile).first()
    fields = {field: getattr(original, field) for field in (*_CALLING, *TOKEN_PRICES)}
    fields["encrypted_headers"] = original.live_model.encrypted_headers
    return known or add_judge(study, name, Judge.Kind.LANGUAGE, by=None, profile=profile, **fields)
