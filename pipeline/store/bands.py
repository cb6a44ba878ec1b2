"""The stored index of near-duplicates."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from rapidfuzz import fuzz

from chiaroscuro.pipeline.records import Post
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.posts import ERASED
from chiaroscuro.pipeline.support.similarity import BAND_LIMIT, BANDS, CANDIDATES, NEAR_DUPLICATE, alike, bands, gist
from chiaroscuro.taxonomy.records import Version

Table = Literal["post_bands", "version_bands"]
COMPARED_CHARACTERS = 2000


def add(store: Store, table: Table, number: int, own: Sequence[int]) -> None:
    store.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", [(band, number) for band in own])


def candidates(store: Store, table: Table, own: Sequence[int]) -> list[tuple[int, int]]:
    """The numbers of the likeliest matches, each with how many bands it shares."""
    one = f"SELECT * FROM (SELECT number FROM {table} WHERE band = ? ORDER BY number DESC LIMIT {BAND_LIMIT})"
    shared = Counter(store.column(" UNION ALL ".join([one] * len(own)), *own))
    return shared.most_common(CANDIDATES)


def has_post_like(store: Store, post: Post, own: Sequence[int]) -> bool:
    for number, shared in candidates(store, "post_bands", own):
        # In a large collection, one band in common is nearly always chance. Copies of a post share most.
        if shared < 2:
            break
        state, body = store.execute("SELECT state, body FROM posts WHERE number = ?", (number,)).fetchone()
        # The text of a post that was taken down is gone, so its bands alone must decide.
        if shared >= BANDS / 3 if state in ERASED else _start_alike(post.body, body):
            return True
    return False


def _start_alike(a: str, b: str) -> bool:
    length = COMPARED_CHARACTERS
    return bool(fuzz.ratio(a[:length].lower(), b[:length].lower(), score_cutoff=NEAR_DUPLICATE))


def index_version(store: Store, number: int, version: Version) -> None:
    add(store, "version_bands", number, bands(gist(version.sentence, version.roles).split()))


def scene_like(store: Store, version: Version, other_than: str = "") -> str | None:
    """A scene that this version nearly repeats. Dropped ones count too, or a takedown could come back."""
    own = gist(version.sentence, version.roles)
    query = (
        "SELECT v.scene_id, version, state FROM versions v JOIN standing USING (scene_id) "
        "JOIN version_standing now ON now.version_id = v.id JOIN revisions r ON r.number = revision WHERE v.number = ?"
    )
    for number, shared in candidates(store, "version_bands", bands(own.split())):
        scene_id, stored, state = store.execute(query, (number,)).fetchone()
        other = Version.model_validate_json(stored)
        # The text of a scene that was taken down is gone, so its bands alone must decide.
        same = alike(own, gist(other.sentence, other.roles)) if other.sentence else shared >= BANDS * 3 / 4
        if same and state != "sample" and scene_id != other_than:
            return str(scene_id)
    return None
