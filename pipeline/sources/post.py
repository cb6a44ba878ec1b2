"""A post that may inspire a scene."""

from chiaroscuro.taxonomy.records import Record

# As much of a post as a model is shown.
EXCERPT_CHARACTERS = 2000


class Post(Record):
    id: str
    title: str
    body: str
    # The file and line that it came from, and its id there.
    origin: str
    external_id: str | None = None

    def excerpt(self, limit: int = EXCERPT_CHARACTERS) -> str:
        text = f"{self.title}\n{self.body}".strip()
        return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0]
