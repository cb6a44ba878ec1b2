"""What a model's tokens cost."""

import os
import re
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from chiaroscuro.pipeline.config.models import Model, Price

BATCH_DISCOUNT = 0.5
CACHE_WRITE_SURCHARGE = 0.25
# Nobody can run these on their own machine, so at a local address they are behind a proxy, and still cost money.
_HOSTED_ONLY = re.compile(r"(.*/)?(gpt-\d|o\d|chatgpt|claude|gemini|grok)", re.I)


def price_of(model: Model) -> Price | None:
    """Return the price from the settings or else from the public list, or None if it is unknown."""
    if model.is_embedded:
        return Price(input=0, output=0)
    if model.price:
        return model.price
    url = model.base_url or os.environ.get("OPENAI_BASE_URL")
    if is_local(url) and not _HOSTED_ONLY.match(model.model):
        return None
    return _listed_price(model.model, url)


@cache
def _listed_price(name: str, base_url: str | None) -> Price | None:
    # The library's bundled list is used as it is; its updater, which goes online, is never started.
    from genai_prices import Usage, calc_price

    def per_million(url: str | None, **tokens: int) -> float:
        return float(calc_price(Usage(**tokens), model_ref=name, provider_api_url=url).total_price) * 1000

    for url in (base_url, None):
        with suppress(LookupError):
            return Price(
                input=per_million(url, input_tokens=1000),
                output=per_million(url, output_tokens=1000),
                cached_input=per_million(url, input_tokens=1000, cache_read_tokens=1000),
            )
    return None


def cost_of(model: Model, prompt_tokens: float, cached_tokens: float, completion_tokens: float) -> float | None:
    price = price_of(model)
    if price is None:
        return None
    cached_price = price.input if price.cached_input is None else price.cached_input
    fresh = prompt_tokens - cached_tokens
    return (fresh * price.input + cached_tokens * cached_price + completion_tokens * price.output) / 1e6


def is_local(base_url: str | None) -> bool:
    host = urlsplit(base_url or "").hostname or ""
    with suppress(ValueError):
        return not ip_address(host).is_global
    if not host:
        return False
    return "." not in host or host.endswith((".local", ".internal", ".lan"))
