"""Search a project's scenes or posts."""

from collections.abc import Iterator
from itertools import groupby

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.store import posts, search
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.taxonomy.yaml_file import suggestion
from chiaroscuro.validators.text import STRAIGHT_QUOTES

# A scene's, then a review item's.
STATES = (
    "accepted", "invalid", "skipped", "rejected", "dropped", "sample",
    "gold", "waiting", "agreed", "majority", "tiebreak", "disputed", "ruled",
)  # fmt: skip
POST_STATES = ("fresh", "used", "absent", "withdrawn", "dropped")


class Query(Record):
    text: str | None = None
    state: str | None = None
    generator: str | None = None
    prompt_hash: str | None = None
    violation: str | None = None
    noted: bool = False
    split: str | None = None


class Match(Record):
    # The version's id if only one of several matches, and otherwise the scene's.
    id: str
    scene_id: str
    state: str
    split: str | None
    sentence: str
    # Each version that matches, by its id.
    sentences: dict[str, str]
    violations: list[str]
    notes: list[str]


class PostMatch(Record):
    id: str
    state: str
    origin: str
    excerpt: str


def find_scenes(store: Store, query: Query) -> Iterator[Match]:
    _require(query.state, STATES)
    text, split = _plain(query.text or ""), "val" if query.split == "validation" else query.split

    def fits(own: search.Searchable) -> bool:
        texts = (own.sentence, own.role_a or "", own.role_b or "", *own.notes)
        return (
            query.state in (None, own.state, "gold" if own.has_gold else None, own.item_state)
            and query.generator in (None, own.generator)
            and split in (None, own.split)
            and (own.prompt_hash or "").startswith(query.prompt_hash or "")
            and (not query.violation or any(query.violation in (code, *code.split("/")) for code in own.violations))
            and (bool(own.notes) or not query.noted)
            and (not text or any(text in _plain(one) for one in texts))
        )

    for scene_id, group in groupby(search.versions(store), lambda own: own.scene_id):
        if found := [*filter(fits, everything := list(group))]:
            yield Match(
                id=found[0].id if len(found) == 1 < len(everything) else scene_id,
                scene_id=scene_id,
                state=found[0].state,
                split=found[0].split,
                sentence=found[0].sentence,
                sentences={own.id: own.sentence for own in found},
                violations=found[0].violations,
                notes=[note for own in found for note in own.notes],
            )


def find_posts(store: Store, query: Query) -> Iterator[PostMatch]:
    if query != Query(text=query.text, state=query.state):
        raise InputError("Posts are searched by --text and --state only. Leave the other filters out.")
    _require(query.state, POST_STATES)
    text = _plain(query.text or "")
    for post, state in posts.everything(store):
        if query.state in (None, state) and text in _plain(f"{post.title} {post.body} {post.external_id or ''}"):
            yield PostMatch(id=post.id, state=state, origin=post.origin, excerpt=" ".join(post.excerpt(120).split()))


def _require(state: str | None, known: tuple[str, ...]) -> None:
    if state and state not in known:
        raise InputError(f"'{state}' is no state. {suggestion(state, list(known))}")


def _plain(text: str) -> str:
    return " ".join((text if text.isascii() else text.translate(STRAIGHT_QUOTES)).casefold().split())
