"""Keyless sign-in to Azure: workload federation, a managed identity, or `az login`."""

import logging
import threading
from collections.abc import Awaitable, Callable

from kronos_council.core.errors import ModelFailed
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line
from kronos_council.core.threads import in_thread

SCOPE = "https://ai.azure.com/.default"


def entra_tokens() -> Callable[[], Awaitable[str]]:
    """Return a source of bearer tokens. azure-identity caches each and renews it in time."""
    provider: Callable[[], str] | None = None
    one_at_a_time = threading.Lock()

    def fetch() -> str:
        nonlocal provider
        from azure.core.exceptions import AzureError
        from azure.identity import DefaultAzureCredential, get_bearer_token_provider

        try:
            with one_at_a_time:
                if provider is None:
                    # Its warnings repeat the error that is raised below.
                    logging.getLogger("azure.identity").addHandler(logging.NullHandler())
                    provider = get_bearer_token_provider(DefaultAzureCredential(), SCOPE)
                return provider()
        except (AzureError, ValueError) as error:
            message = Message("models.azure_sign_in", reason=one_line(str(error)))
            raise ModelFailed(message, billed=False, cause="bad_key") from None

    return lambda: in_thread(fetch)
