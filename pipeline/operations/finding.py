"""Search a project's scenes or posts."""

from collections.abc import Iterator
from itertools import chain, groupby

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.records import ItemState, PostState, SceneState
from chiaroscuro.pipeline.store import posts, search
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.similarity import SAME_WAY, way_gist, way_likeness
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.taxonomy.yaml_file import suggestion
from chiaroscuro.validators.text import STRAIGHT_QUOTES

# It is searched for like a state, and matches any version that has gold.
GOLD = "gold"
# In the order in which they are suggested.
STATES = (
    SceneState.ACCEPTED,
    SceneState.INVALID,
    SceneState.SKIPPED,
    SceneState.REJECTED,
    SceneState.DROPPED,
    SceneState.SAMPLE,
    GOLD,
    ItemState.WAITING,
    ItemState.AGREED,
    ItemState.MAJORITY,
    ItemState.TIEBREAK,
    ItemState.DISPUTED,
    ItemState.RULED,
)
POST_STATES = (PostState.FRESH, PostState.USED, PostState.ABSENT, PostState.WITHDRAWN, PostState.DROPPED)


class Query(Record):
    text: str | None = None
    state: str | None = None
    generator: str | None = None
    prompt_hash: str | None = None
    violation: str | None = None
    way: str | None = None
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
    """Yield each scene that has a version which passes every filter of the query."""
    _require(query.state, STATES)
    split = "val" if query.split == "validation" else query.split
    query = query.model_copy(update={"text": _plain(query.text or ""), "split": split})
    for scene_id, group in groupby(search.versions(store), lambda version: version.scene_id):
        versions = list(group)
        matching = [version for version in versions if _fits(version, query)]
        if not matching:
            continue
        first = matching[0]
        is_one_of_several = len(matching) == 1 and len(versions) > 1
        yield Match(
            id=first.id if is_one_of_several else scene_id,
            scene_id=scene_id,
            state=first.state,
            split=first.split,
            sentence=first.sentence,
            sentences={version.id: version.sentence for version in matching},
            violations=first.violations,
            notes=list(chain.from_iterable(version.notes for version in matching)),
        )


def _fits(version: search.Searchable, query: Query) -> bool:
    if query.state is not None and not _has_state(version, query.state):
        return False
    if query.generator is not None and version.generator != query.generator:
        return False
    if query.split is not None and version.split != query.split:
        return False
    if query.prompt_hash and not (version.prompt_hash or "").startswith(query.prompt_hash):
        return False
    if query.violation and not _has_violation(version, query.violation):
        return False
    if query.way and not _has_way(version, query.way):
        return False
    if query.noted and not version.notes:
        return False
    return not query.text or _has_text(version, query.text)


def _has_state(version: search.Searchable, state: str) -> bool:
    if state == GOLD:
        return bool(version.has_gold)
    return state in (version.state, version.item_state)


def _has_violation(version: search.Searchable, name: str) -> bool:
    """Tell whether a violation goes by this name: its validator, its code, or both as validator/code."""
    return any(name == violation or name in violation.split("/") for violation in version.violations)


def _has_way(version: search.Searchable, way: str) -> bool:
    """Tell whether either person has this way, in much the same words."""
    gists = [way_gist(stored) for stored in (version.way_a, version.way_b) if stored]
    return any(way_likeness(gist, way_gist(way)) >= SAME_WAY for gist in gists)


def _has_text(version: search.Searchable, plain_text: str) -> bool:
    texts = (version.sentence, version.role_a or "", version.role_b or "", *version.notes)
    return any(plain_text in _plain(text) for text in texts)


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
    """Return a text in the form that is searched, where case, spacing and the shape of quotes make no difference."""
    if not text.isascii():
        text = text.translate(STRAIGHT_QUOTES)
    return " ".join(text.casefold().split())
