"""The flows that a work pool runs."""

import yaml
from prefect.flows import load_flow_from_entrypoint

from chiaroscuro.flows.deployments import expand_flow

from support import REPOSITORY


def test_the_deployments_for_work_pools_name_real_flows():
    for deployment in yaml.safe_load((REPOSITORY / "prefect.yaml").read_text())["deployments"]:
        flow = load_flow_from_entrypoint(deployment["entrypoint"])
        assert flow.parameters.required == list(deployment["parameters"])


def test_a_flows_parameters_make_a_form():
    step = expand_flow.parameters.properties["step"]
    assert {"type": "integer"} in step["anyOf"] and step["description"]
