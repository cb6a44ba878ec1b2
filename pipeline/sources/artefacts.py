"""Marks that an export left in the posts, such as a sign for a line's end or a word for a comma."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.sources.cleaning import mask
from chiaroscuro.pipeline.store import posts

# What no writer would put in post after post: a word between underscores or brackets, a word of capitals, a lone letter
# that English lacks, or a run of signs.
_ODD = re.compile(
    r"_[a-z]{3,20}_|<[\w/]{1,20}>|(?<!\S)(?:[A-Z_]{5,20}|[^\W\da-zA-Z_]|[^\w\s.,;:!?'\"()&$€£%/–—…-]{1,4})(?!\S)"
)
FEWEST_POSTS = 3
NEARLY_EVERY = 0.8
# A word for a sign of punctuation is only in the posts that have that sign.
MANY = 0.15


def warnings_about(stories: Sequence[str], replaced: Container[str]) -> Iterator[str]:
    counts = Counter(mark for story in stories for mark in set(_ODD.findall(story)))
    for mark, count in sorted(counts.items()):
        least = (MANY if mark.startswith("_") else NEARLY_EVERY) * len(stories)
        if count >= max(least, FEWEST_POSTS) and mark not in replaced:
            yield (
                f"'{mark}' is in {count:,} of the first {len(stories):,} posts, and a model would see it. If the "
                f'export put it there, add to chiaroscuro.yaml: ingest: {{replace: {{"{mark}": " "}}}}'
            )


def replace_in_posts(project: Project) -> None:
    """Apply `ingest.replace` to the unused posts, whenever they came in. Their ids stay, so they are still known."""
    store = project.store
    for mark, replacement in project.config.ingest.replace.items():
        # A mark that is a word is not replaced inside a longer one.
        pattern = re.compile(rf"(?<!\w){re.escape(mark)}(?!\w)" if mark.isalnum() else re.escape(mark))
        with store.transaction():
            for post in posts.fresh_with(store, mark):
                title, body = (_replaced(text, pattern, replacement) for text in (post.title, post.body))
                if (title, body) != (post.title, post.body):
                    posts.set_text(store, post.id, title, body)


def _replaced(text: str, pattern: re.Pattern[str], replacement: str) -> str:
    replaced = re.sub(" {2,}", " ", replacement.join(pattern.split(text))).strip()
    # A mark may have stood for a part of an address.
    return mask(replaced)
