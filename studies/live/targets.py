"""From stored rows to what the client needs."""

from providers.calls import Target
from studies.live.keys import headers_of, key_of
from studies.models import Contestant


def target_of(contestant: Contestant) -> Target:
    """Raises KeyUnavailable."""
    endpoint = contestant.endpoint
    assert endpoint is not None
    return Target(
        base_url=endpoint.base_url,
        api_key=key_of(endpoint),
        model=contestant.model_id,
        preset=endpoint.preset,
        system_prompt=contestant.system_prompt,
        settings=contestant.settings,
        extra_body=contestant.extra_body,
        headers=headers_of(contestant),
        unopened_reasoning=contestant.unopened_reasoning,
    )
