"""Choose a post for a pair of emotions by its keyword cues."""

from collections.abc import Callable, Iterator

from chiaroscuro.pipeline.records import Post
from chiaroscuro.pipeline.store import posts, remembered
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.phrases import Phrases, words_of
from chiaroscuro.pipeline.support.seeds import digest, rng
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Pair


def cue_finder(taxonomy: Taxonomy) -> Callable[[Post], str]:
    """A function that gives the emotions whose keywords a post holds, with spaces between them."""
    keywords = Phrases({name: emotion.keywords for name, emotion in taxonomy.emotions.items()})
    return lambda post: " ".join(keywords.groups_in(words_of(post.excerpt())))


def refresh_cues(store: Store, taxonomy: Taxonomy) -> None:
    """Cues are found when a post comes in, and again only if the keywords change."""
    keywords = digest({name: emotion.keywords for name, emotion in taxonomy.emotions.items()})
    if remembered.KEYWORDS_HASH.get(store) != keywords:
        with store.transaction():
            posts.set_cues(store, cue_finder(taxonomy))
            remembered.KEYWORDS_HASH.set(store, keywords)


class PostPicker:
    """Hands out each fresh post once: with cues for both emotions if any is left, then for one, then any."""

    def __init__(self, store: Store, taxonomy: Taxonomy, seed: int) -> None:
        refresh_cues(store, taxonomy)
        self._store = store
        self._posts = posts.fresh(store)
        rng(seed, "posts").shuffle(self._posts)
        self._taken: set[int] = set()
        self._queues: dict[tuple[Pair, int], Iterator[int]] = {}

    def take(self, pair: Pair) -> Post | None:
        for matches in (2, 1, 0):
            queue = self._queues.setdefault((pair, matches), self._matching(frozenset(pair), matches))
            number = next(queue, None)
            if number is not None:
                self._taken.add(number)
                return posts.by_number(self._store, number)
        return None

    def _matching(self, emotions: frozenset[str], matches: int) -> Iterator[int]:
        for number, cues in self._posts:
            if number not in self._taken and len(cues & emotions) >= matches:
                yield number
