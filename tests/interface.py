"""List all that a program can rely on: commands, flags, JSON keys, routes and public names."""

import importlib.util
import inspect
import json
import random
import re
import urllib.request

import typer

import chiaroscuro
from chiaroscuro.cli.main import app

from simulated_replies import TRIGGERS, synthetic_rows
from support import annotate, read_csv, run, start, write_csv, write_jsonl

# The keys under these are data, such as ids or reasons, and not part of the shape.
COUNTED = set(
    """violations discarded dropped left_out set_aside review items files answers rows pairs posts generators
    confusions wanted_next splits scenario_types type_shortfall openings links frames telling_words annotations
    annotators baselines confusion by""".split()
)


def keys(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    if not isinstance(value, dict):
        return set()
    found = set()
    for name, inner in value.items():
        here = f"{path}.{'*' if name in TRIGGERS else name}".lstrip(".")
        found |= {here} | (set() if name in COUNTED and isinstance(inner, dict) else keys(inner, here))
    return found


def commands(command, name="chiaroscuro"):
    own = [f"{parameter.name}" for parameter in command.params if parameter.param_type_name == "argument"]
    flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")]
    yield f"flags of {name}", [f"argument {number}" for number in range(len(own))] + flags
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def public_names():
    from chiaroscuro.flows import deployments

    yield "names", chiaroscuro.__all__
    flows = {f"{name}_flow": getattr(deployments, f"{name}_flow") for name in ("build", "release", "publish", "expand")}
    for name, flow in flows.items():
        yield f"name of {name}", [flow.name]
    for name, thing in ({name: getattr(chiaroscuro, name) for name in chiaroscuro.__all__} | flows).items():
        if hasattr(thing, "model_fields"):
            properties = [key for key, member in vars(thing).items() if isinstance(member, property)]
            yield f"fields of {name}", [*thing.model_fields, *properties]
        elif not isinstance(thing, type):
            parameters = inspect.signature(getattr(thing, "fn", thing)).parameters.values()
            places = [f"{p.name} at {i}" for i, p in enumerate(parameters) if p.kind == p.POSITIONAL_OR_KEYWORD]
            yield f"parameters of {name}", [p.name for p in parameters] + places


def routes(space):
    with start("review", "serve", "-p", space.project, "--port", 0, "--json") as server:
        try:
            started = json.loads(server.stdout.readline())
            address, _, token = started["links"]["ana"].partition("#")
            assert address.startswith("http://127.0.0.1:")

            def call(path, body=None):
                request = urllib.request.Request(address + path, body, {"Authorization": f"Bearer {token}"})
                return urllib.request.urlopen(request).read()

            yield "review serve", started
            yield "pages", {path or "/": len(call(path)) for path in ("", "app.js", "app.css")}
            yield "GET /api/queue", (queue := json.loads(call("api/queue")))
            path = f"api/items/{queue['items'][0]['id']}"
            yield "GET /api/items", (item := json.loads(call(path)))
            labels = [person["options"][0] for person in item["people"]]
            yield "POST /api/items", json.loads(call(path, json.dumps({"labels": labels}).encode()))
        finally:
            server.kill()


def outputs(space):

    def output(*arguments, expect=0):
        result = space.run(*arguments, "--json", expect=expect)
        return " ".join(word for word in map(str, arguments) if re.fullmatch(r"-*[a-z]+", word)), result.lines

    yield "init", run("init", space.project, "--json").json
    space.configure(model="simulated", base_url=space.endpoint.url, max_extra_share=0)
    yield output("ingest", space.posts(60))
    yield output("preview", "--scenes", 1)
    yield output("build", "--scenes", 25, "--estimate")
    yield output("build", "--scenes", 25, "--direct")
    yield (exported := output("review", "export", "--annotators", "ana,ben"))
    yield "sheet", (blank := read_csv(sheet := next(iter(exported[1][0]["files"]))))
    annotate(space)
    yield output("review", "import", write_csv(sheet, blank))
    yield from routes(space)
    yield output("review", "agreement")
    yield output("export")
    yield "exported rows", (rows := space.rows())
    yield output("status")
    yield output("validate", expect=None)
    yield output("audit")
    yield "show", space.run("show", rows[0]["id"], "--json").json
    yield (released := output("release", "--direct"))
    folder = space.folder / released[1][0]["folder"]
    yield "release files", {path.relative_to(folder).as_posix(): 0 for path in folder.rglob("*.*")}
    for name in ("manifest.json", "changes.json", "chiaro_format.json"):
        yield name, json.loads((folder / name).read_text())
    yield output("publish", folder, "--repo", "me/scenes", "--dry-run")
    yield (evaluated := output("eval", folder))
    yield output("score", folder, *evaluated[1][0]["files"])
    yield output("probe", "appraisal", folder)
    yield output("probe", "reasoning", folder, "--limit", 8)
    if importlib.util.find_spec("sentence_transformers"):
        yield output("probe", "variants", folder, "--limit", 8)
        yield output("probe", "overlap", folder, "--limit", 8, "--samples", 1)
    yield output("expand", "--step", 1, "--target", 26, "--direct")
    yield output("import", write_jsonl(space.folder / "more.jsonl", synthetic_rows(0, random.Random(0))))
    yield "drop", space.run("drop", rows[0]["id"], "--json").json


def observe(space):
    shapes = {f"keys of {name}": keys(value) for name, value in outputs(space)}
    everything = dict(commands(typer.main.get_command(app))) | dict(public_names()) | shapes
    return {name: sorted(own) for name, own in everything.items()}
