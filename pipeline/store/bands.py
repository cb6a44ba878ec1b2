"""The stored index of near-duplicates. MinHash bands propose a few candidates, and their texts decide."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

from rapidfuzz import fuzz

from chiaroscuro.pipeline.records import Post, SceneState
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.posts import ERASED
from chiaroscuro.pipeline.support.similarity import (
    BAND_LIMIT,
    BANDS,
    CANDIDATES,
    NEAR_DUPLICATE,
    alike,
    bands,
    gist,
    run_hashes,
)
from chiaroscuro.taxonomy.records import Version

Table = Literal["post_bands", "version_bands"]
COMPARED_CHARACTERS = 2000
# Fewer could be one common phrase.
FEWEST_SHARED_RUNS = 3


def add(store: Store, table: Table, number: int, text_bands: Sequence[int]) -> None:
    store.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", [(band, number) for band in text_bands])


def candidates(store: Store, table: Table, text_bands: Sequence[int]) -> list[tuple[int, int]]:
    """The numbers of the likeliest matches, each with how many bands it shares."""
    for_one_band = f"SELECT * FROM (SELECT number FROM {table} WHERE band = ? ORDER BY number DESC LIMIT {BAND_LIMIT})"
    query = " UNION ALL ".join(for_one_band for _ in text_bands)
    return Counter(store.column(query, *text_bands)).most_common(CANDIDATES)


def has_post_like(store: Store, post: Post, post_bands: Sequence[int]) -> bool:
    for number, shared in candidates(store, "post_bands", post_bands):
        # In a large collection, one band in common is nearly always chance. Copies of a post share most.
        if shared < 2:
            break
        state, body = store.execute("SELECT state, body FROM posts WHERE number = ?", (number,)).fetchone()
        if state in ERASED:
            # Its text is gone, so its bands alone must decide.
            if shared >= BANDS / 3:
                return True
        elif _start_alike(post.body, body):
            return True
    return False


def _start_alike(first: str, second: str) -> bool:
    length = COMPARED_CHARACTERS
    return bool(fuzz.ratio(first[:length].lower(), second[:length].lower(), score_cutoff=NEAR_DUPLICATE))


def index_version(store: Store, number: int, version: Version) -> None:
    add(store, "version_bands", number, bands(gist(version.sentence, version.roles).split()))


def scene_like(store: Store, version: Version, other_than: str = "") -> str | None:
    """A scene that this version nearly repeats. Dropped ones count too, or a takedown could come back."""
    new_gist = gist(version.sentence, version.roles)
    query = """
        SELECT v.scene_id, version, state FROM versions v JOIN standing USING (scene_id)
        JOIN version_standing now ON now.version_id = v.id JOIN revisions r ON r.number = revision WHERE v.number = ?
    """
    for number, shared in candidates(store, "version_bands", bands(new_gist.split())):
        scene_id, stored, state = store.execute(query, (number,)).fetchone()
        if state == SceneState.SAMPLE or scene_id == other_than:
            continue
        candidate = Version.model_validate_json(stored)
        if not candidate.sentence:
            # It was taken down and its text is gone, so its bands alone must decide.
            if shared >= BANDS * 3 / 4:
                return str(scene_id)
        elif alike(new_gist, gist(candidate.sentence, candidate.roles)):
            return str(scene_id)
    return None


class ErasedPosts:
    """Knows a text that is mostly a part of an erased post, or that holds most of one."""

    def __init__(self, store: Store) -> None:
        self._posts_by_hash: dict[int, list[str]] = defaultdict(list)
        self._sizes = Counter[str]()
        for post_id, run_hash in store.execute("SELECT post_id, hash FROM erased_runs"):
            self._posts_by_hash[run_hash].append(post_id)
            self._sizes[post_id] += 1

    def like(self, text: str) -> str | None:
        """The id of the erased post that this text repeats, if any."""
        if not self._sizes:
            return None
        hashes = run_hashes(text)
        shared = Counter(post_id for run_hash in hashes for post_id in self._posts_by_hash.get(run_hash, ()))
        for post_id, count in shared.most_common(1):
            if count >= max(FEWEST_SHARED_RUNS, min(len(hashes), self._sizes[post_id]) / 2):
                return post_id
        return None
