"""Where a model's requests go, and with which headers.

Live calls are plain HTTP, since the openai client would add a sixth to a build's CPU time. They read the same
environment variables as that client, which the Batch API uses.
"""

import os

import httpx2

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.calls.responses import NO_KEY
from chiaroscuro.pipeline.config.models import Model

OPENAI_URL = "https://api.openai.com/v1"
_HEADERS_BY_VARIABLE = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}


def api_key(model: Model) -> str:
    """Return the model's key from the environment, or a placeholder for a server that may need none."""
    key = os.environ.get(model.api_key_env, "").strip()
    if not key and not (model.base_url or os.environ.get("OPENAI_BASE_URL")):
        raise InputError(f"{model.model} needs a key. Set {model.api_key_env}, or give --base-url for your own server.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{model.api_key_env} holds characters that no key has. Set it again.")
    return key or NO_KEY


class Destination:
    def __init__(self, base_url: str | None, key: str) -> None:
        url = httpx2.URL(base_url or os.environ.get("OPENAI_BASE_URL", OPENAI_URL))
        if not url.path.endswith("/"):
            url = url.copy_with(path=f"{url.path}/")
        self.base_url = str(url)
        self.chat_url = url.copy_with(path=f"{url.path.rstrip('/')}/chat/completions")
        self.key = key
        self.headers = _headers(key)


def _headers(key: str) -> httpx2.Headers:
    headers = httpx2.Headers(
        {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "chiaroscuro"}
    )
    for variable, header in _HEADERS_BY_VARIABLE.items():
        if variable in os.environ:
            headers[header] = os.environ[variable]
    for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n"):
        name, colon, value = line.partition(":")
        if colon:
            headers[name.strip()] = value.strip()
    headers["Authorization"] = f"Bearer {key}"
    return headers
