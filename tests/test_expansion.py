import signal
from pathlib import Path

import psutil
import yaml
from prefect.flows import load_flow_from_entrypoint

from balance import assert_balanced
from support import annotate, read_csv, start, wait_until


def configure(space, **expand):
    (space.folder / "inbox").mkdir(exist_ok=True)
    space.configure(model="simulated", base_url=space.endpoint.url, sources=["../inbox"], expand=expand)


def deliver(space, count, first):
    space.posts(count, first).rename(space.folder / f"inbox/{first}.jsonl")


def test_an_expansion_grows_by_a_step_exports_review_items_and_releases_when_due(space):
    configure(space, step=10, target=25, release_every=15)
    deliver(space, 12, 0)
    first = space.run("expand", "--direct", "--json").json
    assert (first["build"]["scenes"], first["released"]) == (10, None)
    assert len(read_csv(first["review_files"][0])) == 10
    assert "Out of posts" in space.run("expand", "--direct", expect=3).err
    deliver(space, 30, 100)
    assert "cap of 3 calls" in space.run("expand", "--direct", "--max-calls", 3, expect=3).err
    assert space.run("expand", "--direct", "--json").json["build"]["scenes"] == 22
    annotate(space)
    last = space.run("expand", "--direct", "--json").json
    assert (last["build"]["scenes"], last["released"]["scenes"]) == (25, 22)
    assert space.run("expand", "--direct", "--json").json["released"] is None
    assert_balanced(space.rows(), 25)


def test_a_schedule_on_a_real_prefect_server_grows_the_project_twice(space):
    configure(space, step=7, target=14)
    deliver(space, 20, 0)
    assert "Not a schedule" in space.run("schedule", "--cron", "every day", expect=2).err
    with start("schedule", "-p", space.project, "--cron", "* * * * * */10") as scheduler:
        try:
            for size in (7, 14):
                wait_until(
                    lambda size=size: scheduler.poll() is not None or space.status()["scenes"] >= size, 240, pause=0.5
                )
                assert_balanced(space.rows(), size)
        finally:
            children = psutil.Process(scheduler.pid).children(recursive=True)
            scheduler.send_signal(signal.SIGINT)
            err = scheduler.communicate(timeout=90)[1]
    assert "Traceback" not in err
    assert not psutil.wait_procs(children, 30)[1]


def test_two_writers_never_build_at_once_and_a_crash_blocks_nobody(space):
    space.endpoint.latency_ms = 100
    with start(*space.build_arguments(30, "--direct", "--concurrency", 1)) as first:
        wait_until(lambda: space.endpoint.requests)
        assert "another run is changing this project" in space.build(30, expect=3).err
        first.kill()
    assert space.build(30).json["scenes"] == 30


def test_the_deployments_for_work_pools_name_real_flows():
    for deployment in yaml.safe_load((Path(__file__).parent.parent / "prefect.yaml").read_text())["deployments"]:
        flow = load_flow_from_entrypoint(deployment["entrypoint"])
        assert flow.parameters.required == list(deployment["parameters"])
