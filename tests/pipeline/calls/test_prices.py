"""Which price holds for a model."""

import pytest
import yaml


def test_prices_are_each_runs_own_and_a_local_model_gets_no_hosted_one(space):
    space.model[1] = "deepseek-chat"
    assert "cost unknown" in space.run("build", "--scenes", 1, *space.model, "--direct").out
    space.model[1] = "gpt-5.2"
    assert "cost $0.0" in space.run("build", "--scenes", 2, *space.model, "--direct").out


@pytest.mark.parametrize(
    ("settings", "priced"),
    [
        ("price: {input: 1, output: 1}", True),
        ("generators: [{model: other}, {model: simulated, price: {input: 1, output: 1}}]", True),
        ("{model: other, price: {input: 1, output: 1}}", False),
    ],
)
def test_a_price_holds_for_the_model_on_the_command_line_unless_it_is_anothers(space, settings, priced):
    space.configure(**yaml.safe_load(settings))
    assert (space.build(1).json["usage"][0]["cost"] is not None) == priced
