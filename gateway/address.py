"""Where chat tools find the gateway."""

from django.conf import settings

DEFAULT_PORT = 8100


def remember_address(address: str) -> None:
    """Note where a gateway listens, for the pages of an installation on one machine."""
    (settings.DATA_DIR / "gateway-address").write_text(address)


def base_url() -> str | None:
    """What a client is given, up to `/v1`. None if no gateway has been set up."""
    if settings.GATEWAY_URL:
        return f"{settings.GATEWAY_URL}/v1"
    noted = settings.DATA_DIR / "gateway-address"
    return f"{noted.read_text()}/v1" if noted.exists() else None
