"""The packaged prompts."""

import json

from support import HUNDRED_SCENES


def test_every_prompt_names_its_json_keys(space):
    space.build(1, "--judge", "simulated")
    space.build(2, "--style", "guided")
    for probe in ("appraisal", "reasoning"):
        space.run("probe", probe, HUNDRED_SCENES, "--limit", 4, *space.model)
    for request in space.endpoint.requests:
        keys = request["response_format"]["json_schema"]["schema"]["properties"]
        text = " ".join(message["content"] for message in request["messages"])
        assert all((key if len(keys) > 1 else json.dumps(key)) in text for key in keys)
