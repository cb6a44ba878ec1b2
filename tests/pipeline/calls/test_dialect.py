"""Learning which fields an endpoint refuses."""

import pytest

from habits import error


@pytest.mark.slow
@pytest.mark.parametrize(
    "refused",
    [("temperature", "seed"), ("max_completion_tokens", "max_tokens"), ("json_schema",), ("response_format",)],
)
def test_an_endpoint_that_refuses_a_field_still_works_and_the_user_is_told(space, refused):
    space.endpoint.refuses = refused
    result = space.build(8, posts=8)
    assert (result.json["calls"], result.json["discards"]) == (24, 0)
    assert result.err.count("The endpoint for simulated refuses") == (1 if refused == ("json_schema",) else 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (error(403, "Project has no access to this model", "model_not_found"), "does not serve the model"),
        (error(404, "Your organization must be verified", "model_not_found"), "does not serve the model"),
        ((400, [{"error": {"message": "API key not valid", "status": "INVALID_ARGUMENT"}}], {}), "OPENAI_API_KEY"),
        (
            (429, [{"error": {"message": "Quota exceeded, limit: 0", "status": "RESOURCE_EXHAUSTED"}}], {}),
            "quota is used up",
        ),
        (error(402, "Insufficient credits"), "Add credit"),
        (error(413, "Request too large on tokens per minute", "rate_limit_exceeded"), "Lower max_tokens"),
        (
            error(400, "'max_tokens' or 'max_completion_tokens' is too large. The context length is 2048"),
            "context is too small",
        ),
        ((200, {"error": "Unexpected endpoint or method"}, {}), "ends in /v1"),
    ],
)
def test_a_stop_quotes_the_provider_and_learns_nothing(space, response, advice):
    space.endpoint.script = lambda _: response
    err, said = space.build(3, expect=3).err, response[1]
    said = (said[0] if isinstance(said, list) else said)["error"]
    assert (said if isinstance(said, str) else said["message"]) in err
    assert advice in err
    assert "refuses" not in err


def test_an_error_that_only_mentions_a_field_teaches_nothing(space):
    space.endpoint.script = lambda _: (
        error(400, "Odd input near 'seed tray'") if len(space.endpoint.requests) == 2 else None
    )
    space.build(4)
    assert all("seed" in request for request in space.endpoint.requests)
