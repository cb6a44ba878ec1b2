"""List all that a program can rely on: commands, flags, settings, JSON keys, columns, routes and public names."""

import importlib.util
import inspect
import json
import random
import re
import urllib.request
from urllib.parse import parse_qsl

import pyarrow.parquet
import typer

import chiaroscuro
from chiaroscuro.cli.main import app
from chiaroscuro.data import EXAMPLE_SCENES
from chiaroscuro.pipeline.config.settings import Config

from serving import call, serving
from simulated_replies import TRIGGERS, synthetic_rows
from support import annotate, another, read_csv, read_jsonl, run, write_csv, write_jsonl

# The keys under these are data, such as ids or reasons, and not part of the shape.
COUNTED = set(
    """violations discarded dropped left_out set_aside review items files answers rows pairs posts generators
    confusions wanted_next splits scenario_types type_shortfall openings links frames telling_words annotations
    annotators baselines confusion by reasons sentences scenes unchanged left revisions""".split()
)
# Under these the keys are data too, but each value is a record with a shape of its own.
RECORDS_BY_NAME = {"annotators", "generators", "answers", "revisions"}
# What is observed only where an extra is installed.
NEEDS_MODULE = {
    "keys of probe variants --limit": "sentence_transformers",
    "keys of probe overlap --limit --samples": "sentence_transformers",
    "keys of probe retrieval": "sentence_transformers",
    "keys of train": "transformers",
}


def can_observe(name):
    return name not in NEEDS_MODULE or importlib.util.find_spec(NEEDS_MODULE[name]) is not None


def keys(value, path=""):
    """Return the dotted path of every key in a JSON value. An emotion's name is written as a star."""
    if isinstance(value, list):
        return {key for item in value for key in keys(item, path)}
    if not isinstance(value, dict):
        return set()
    paths = set()
    for name, inner in value.items():
        here = f"{path}.{'*' if name in TRIGGERS else name}".lstrip(".")
        paths.add(here)
        if name not in COUNTED or not isinstance(inner, dict):
            paths |= keys(inner, here)
        elif name in RECORDS_BY_NAME:
            paths |= keys(list(inner.values()), f"{here}.*")
    return paths


def commands(command, name="chiaroscuro"):
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    words = [word for parameter in command.params for word in (*parameter.opts, *parameter.secondary_opts)]
    flags = [word for word in words if word.startswith("-")]
    yield f"flags of {name}", [f"argument {number}" for number in range(len(arguments))] + flags
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def settings(schema, definitions, path=""):
    """Yield the dotted path of every key that chiaroscuro.yaml may have."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for name, inner in schema.get("properties", {}).items():
        here = f"{path}.{name}".lstrip(".")
        yield here
        yield from settings(inner, definitions, here)
    for inner in (*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from settings(inner, definitions, path)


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
            yield f"parameters of {name}", [parameter.name for parameter in parameters] + places


class Observer:
    """Runs commands in a workspace, and keeps the keys of what each one gives."""

    def __init__(self, space):
        self.space = space
        self.shapes = {}

    def note(self, name, value):
        self.shapes.setdefault(f"keys of {name}", set()).update(keys(value))
        return value

    def run(self, *arguments, expect=0, name=None):
        """Return the command's first line of JSON. By default, its plain words and flags name it."""
        lines = self.space.run(*arguments, "--json", expect=expect).lines
        words = [word for word in map(str, arguments) if re.fullmatch(r"-*[a-z]+", word)]
        return self.note(name or " ".join(words), lines)[0]


def configure(space, **more):
    space.configure(model="simulated", base_url=space.endpoint.url, max_extra_share=0, **more)


def build(seen):
    space = seen.space
    seen.note("init", run("init", space.project, "--json").json)
    configure(space)
    seen.run("ingest", space.posts(60), "--dry-run", name="ingest --dry-run")
    seen.run("ingest", space.posts(60))
    seen.run("preview", "--scenes", 1)
    seen.run("pilot", "--scenes", 2)
    seen.run("build", "--scenes", 25, "--estimate")
    seen.run("build", "--scenes", 25, "--direct")


def first_options(item):
    return [person["options"][0] for person in item["people"]]


def answer_on_the_page(seen, link, who=""):
    queue = seen.note(f"GET /api/queue{who}", call(link, "queue"))
    path = f"items/{queue['items'][0]['id']}"
    item = seen.note(f"GET /api/items{who}", call(link, path))
    seen.note(f"POST /api/items{who}", call(link, path, {"labels": first_options(item)}))


def review(seen):
    space = seen.space
    exported = seen.run("review", "export", "--annotators", "ana,ben")
    sheet = next(iter(exported["files"]))
    blank = seen.note("sheet", read_csv(sheet))
    annotate(space)
    seen.run("review", "import", write_csv(sheet, blank))
    with serving(space) as links:
        seen.note("review serve", {"links": links})
        address = links["ana"].partition("#")[0]
        assert address.startswith("http://127.0.0.1:")
        pages = {path or "/": len(urllib.request.urlopen(address + path).read()) for path in ("", "app.js", "app.css")}
        seen.note("pages", pages)
        answer_on_the_page(seen, links["ana"])
    seen.run("review", "agreement")


def look(seen):
    seen.run("export")
    rows = seen.note("exported rows", seen.space.rows())
    seen.run("status")
    seen.run("status", "--by", "generator")
    seen.run("validate", expect=None)
    seen.run("audit")
    seen.run("audit", "--by", "generator")
    seen.run("show", rows[0]["id"], name="show")
    seen.run("show", rows[0]["source_id"], name="show of a post")
    seen.run("find")
    seen.run("find", "--posts")
    return rows


def release(seen):
    folder = seen.space.folder / seen.run("release", "--direct")["folder"]
    seen.note("release files", {path.relative_to(folder).as_posix(): 0 for path in folder.rglob("*.*")})
    for name in ("manifest.json", "changes.json", "chiaro_format.json"):
        seen.note(name, json.loads((folder / name).read_text()))
    seen.note("train.parquet", pyarrow.parquet.read_table(folder / "data/train.parquet").to_pylist())
    seen.note("questions.jsonl", read_jsonl(folder / "harness/questions.jsonl"))
    seen.run("publish", folder, "--repo", "me/scenes", "--dry-run")
    return folder


def measure(seen, folder):
    predictions = seen.run("eval", folder)["files"]
    seen.note("predictions", read_jsonl(predictions[0]))
    seen.run("score", folder, *predictions)
    seen.note("ratings", read_csv(seen.run("probe", "appraisal", folder)["files"][0]))
    seen.run("probe", "reasoning", folder, "--limit", 8)
    if can_observe("keys of probe retrieval"):
        seen.run("probe", "variants", folder, "--limit", 8)
        seen.run("probe", "overlap", folder, "--limit", 8, "--samples", 1)

        seen.run("probe", "retrieval", EXAMPLE_SCENES)
    if can_observe("keys of train"):
        train(seen, folder)


def save_tiny_encoder(folder, words):
    """Save a real BERT with random weights, small enough to learn a planted word in seconds."""
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"initializer_range": 0.1, "hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    transformers.set_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    return folder


def train(seen, folder):
    encoder = save_tiny_encoder(seen.space.folder / "bert", TRIGGERS)
    goemotions = seen.space.folder / "go.tsv"
    goemotions.write_text(
        "".join(f"joy {number}\t17\ta{number}\nfear {number}\t14\tb{number}\n" for number in range(30))
    )
    sets = ["--goemotions", goemotions, "--outside", f"goemotions={goemotions}"]
    seen.run("train", folder, "--encoder", encoder, *sets, "--epochs", 1, name="train")


def correct(seen, rows):
    space = seen.space
    seen.run("expand", "--step", 1, "--target", 26, "--direct")
    seen.run("import", write_jsonl(space.folder / "more.jsonl", synthetic_rows(0, random.Random(0))))
    seen.run("drop", rows[0]["id"], name="drop")
    seen.run("restore", rows[0]["id"], name="restore")
    gloomy = ["--sentence", rows[0]["sentence"][:-1] + " sadly.", "--force", "--keep-gold"]
    seen.run("edit", rows[0]["id"], *gloomy, "--reason", "a test", name="edit")
    seen.run("validate", write_jsonl(space.folder / "all.jsonl", space.rows()), expect=None, name="validate FILE")
    seen.run("repair", rows[0]["id"], "--keep-gold", name="repair")
    reworded = rows[2] | {"sentence": rows[2]["sentence"][:-1] + " again."}
    seen.run("edit", "--from", write_jsonl(space.folder / "new.jsonl", [reworded]), "--keep-gold")
    seen.run("drop", rows[4]["id"], "--post", name="drop --post")
    hidden = seen.run("release", "--hide-test-labels", "--direct", name="release --hide-test-labels")
    seen.note("key", json.loads((space.folder / hidden["key"]).read_text()))
    seen.run("retract", "1.0.0", "--reason", "a takedown", "--local", "--yes")
    seen.run("backup", "--out", space.folder / "copy.sqlite")


def adjudicate(seen):
    """Have the annotators differ on the scenes that wait, and rule on the first."""
    space = seen.space
    for number, sheet in enumerate(space.run("review", "export", "--json").json["files"]):
        lines = read_csv(sheet)
        for line in lines:
            line |= {f"emotion_{side}": min(line[f"options_{side}"].split(" / ")) for side in "ab"}
            if number == 0:
                line |= {"emotion_a": another(line), "note": "hard to say"}
        space.run("review", "import", write_csv(sheet, lines))
    (sheet,) = seen.run("review", "export", "--adjudication")["files"]
    seen.note("adjudication sheet", read_csv(sheet))
    with serving(space) as links:
        seen.run("review", "links")
        seen.note("GET /api/status", call(links["adjudicator"], "status"))
        answer_on_the_page(seen, links["adjudicator"], " for the adjudicator")


def crowd(seen):
    space = seen.space
    space.run("build", "--scenes", 30, "--direct")
    (space.project / "consent.txt").write_text("You may stop at any time.")
    study = {"consent": "consent.txt", "completion_code": "C0DE", "workers": 2, "items": 1, "checks": 1, "practice": 1}
    configure(space, review={"crowd": study})
    with serving(space) as links:
        address, _, query = links["study link"].partition("?")
        query = seen.note("study link", dict(parse_qsl(query + "worker-1")))
        link = f"{address}#" + seen.note("POST /api/join", call(f"{address}#", "join", {"query": query}))["token"]
        seen.note("POST /api/consent", call(link, "consent", {}))
        answer_on_the_page(seen, link, " for a worker")
    seen.run("review", "status")
    seen.run("review", "void", "ben", "--reason", "a test", name="review void")
    seen.run("log")


def observe(space):
    """Run every command and route, and return the names in each part of the interface."""
    seen = Observer(space)
    build(seen)
    review(seen)
    rows = look(seen)
    measure(seen, release(seen))
    correct(seen, rows)
    adjudicate(seen)
    crowd(seen)
    schema = Config.model_json_schema()
    parts = dict(commands(typer.main.get_command(app))) | dict(public_names()) | seen.shapes
    parts["settings"] = set(settings(schema, schema["$defs"]))
    return {part: sorted(names) for part, names in parts.items()}
