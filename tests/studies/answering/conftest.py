from tests.providers.conftest import _fresh_and_quick_client, provider  # noqa: F401
