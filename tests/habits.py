"""How real providers answer, for the simulated endpoint. The shapes are paraphrased from their documents."""

PRICE = {"input": 2, "output": 10, "cached_input": 1}
THINKING = 3000


def error(status, message, code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def cost(usage):
    """The provider's own bill for a reply."""
    if not usage:
        return 0
    details, output = usage["prompt_tokens_details"], usage["total_tokens"] - usage["prompt_tokens"]
    fresh = usage["prompt_tokens"] - details["cached_tokens"] + 0.25 * details.get("cache_write_tokens", 0)
    return (fresh * PRICE["input"] + details["cached_tokens"] * PRICE["cached_input"] + output * PRICE["output"]) / 1e6


def _write_on(body, tokens):
    usage = body["usage"]
    more = max(tokens - usage["completion_tokens"], 0)
    usage |= {"completion_tokens": usage["completion_tokens"] + more, "total_tokens": usage["total_tokens"] + more}


def thinks_in_the_total(request, body, rng):
    body["usage"]["total_tokens"] += rng.randint(THINKING * 2 // 3, THINKING)


def writes_to_the_limit(request, body, rng):
    _write_on(body, min(max(request.get("max_tokens", 0), request.get("max_completion_tokens", 0)) or 6000, 6000))


def knows_only_max_tokens(request, body, rng):
    _write_on(body, request.get("max_tokens", 30_000))


def ignores_every_limit(request, body, rng):
    _write_on(body, rng.randint(4000, 6000))


def knows_only_max_completion_tokens(request, body, rng):
    if "max_tokens" in request:
        return error(400, "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.")


def takes_no_limit(request, body, rng):
    for name in {"max_tokens", "max_completion_tokens"} & request.keys():
        return error(400, f"Unrecognized request argument: {name}")
    _write_on(body, rng.randint(4000, 6000))


def bills_cache_writes(request, body, rng):
    details = body["usage"]["prompt_tokens_details"]
    details["cache_write_tokens"] = body["usage"]["prompt_tokens"] - details["cached_tokens"]


def answers_in_parts(request, body, rng):
    message = body["choices"][0]["message"]
    parts = [{"type": "text", "text": text} for text in (message["content"][:9], message["content"][9:])]
    message["content"] = [{"type": "thinking", "thinking": [{"type": "text", "text": "{hm}"}]}, *parts]


def fails_inside_a_choice(request, body, rng):
    if rng.random() < 0.15:
        body["choices"][0] |= {"finish_reason": "error", "error": {"code": 502, "message": "Upstream broke off"}}


def fails_with_no_choices(request, body, rng):
    if rng.random() < 0.15:
        return 200, {"error": {"code": 502, "message": "Provider returned error"}, "usage": body["usage"]}, {}


def limits_each_minute(request, body, rng):
    if rng.random() < 0.05:
        words = "You exceeded your current quota, please check your plan. Please retry in 0.1s."
        return 429, [{"error": {"code": 429, "message": words, "status": "RESOURCE_EXHAUSTED"}}], {}


def limits_the_budget_in_flight(request, body, rng):
    if rng.random() < 0.05:
        said = {
            "code": 402,
            "message": "Too much in flight",
            "metadata": {"limit_source": "openrouter_in_flight_budget"},
        }
        return 402, {"error": said}, {"retry_after": 0}


def refuses_a_seed_in_a_list(request, body, rng):
    if "seed" in request:
        return 400, [{"error": {"code": 400, "message": 'Unknown name "seed": Cannot find field.'}}], {}


def checks_the_json_itself(request, body, rng):
    if len(request["messages"]) == 2 and "Mode: physical" in request["messages"][1]["content"] and rng.random() < 0.3:
        said = {"message": "Generated JSON does not match the expected schema.", "code": "json_validate_failed"}
        return 400, {"error": said | {"failed_generation": "The temperature is not supported"}}, {}


def reasons_past_the_limit(request, body, rng):
    if (limit := request.get("max_completion_tokens", 0)) < THINKING:
        body["choices"][0] |= {"finish_reason": "length", "message": {"content": ""}}
    _write_on(body, min(limit, THINKING))


HABITS = {
    name: habit
    for name, habit in list(vars().items())
    if callable(habit) and habit.__code__.co_varnames[:3] == ("request", "body", "rng")
}
