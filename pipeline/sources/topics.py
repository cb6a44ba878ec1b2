"""Read a list of topics, which scenes can be written from in place of posts."""

import csv
import re
from pathlib import Path

from chiaroscuro.data import EVERYDAY_TOPICS
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.reading import open_text, read_text
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Post
from chiaroscuro.pipeline.store import posts
from chiaroscuro.pipeline.support.console import notify, plural
from chiaroscuro.pipeline.support.seeds import digest

# What `topics` may be besides a file.
EVERYDAY = "everyday"
NONE = "none"
MOST_TOPICS = 5000
LONGEST_TOPIC = 200
_OTHER_FORMATS = (".xlsx", ".xls", ".docx", ".json", ".jsonl", ".parquet", ".pdf")
_HEADINGS = ("topic", "topics")


def absolute_topics(topics: str | Path | None) -> str | None:
    """Make a file from the command line absolute, so that it means the same from the project's folder."""
    if topics is None:
        return None
    if topics in (EVERYDAY, NONE):
        return str(topics)
    return str(Path(topics).expanduser().absolute())


def configured_topics(project: Project) -> list[str] | None:
    """The topics that the settings name. None if they name no list, and then the last one stays in use."""
    setting = project.config.topics
    if setting is None:
        return None
    if setting == NONE:
        return []
    if setting == EVERYDAY:
        return read_topics(EVERYDAY_TOPICS)
    return read_topics(project.folder / Path(setting).expanduser())


def adopt_topics(project: Project) -> None:
    """Make the topics that the settings name the ones that the project writes from."""
    topics = configured_topics(project)
    if topics is None or topics == [topic.body for topic in posts.topics(project.store)]:
        return
    origin = Path(project.config.topics or "").name
    listed = [Post(id=f"t{digest('topic', text, length=10)}", title="", body=text, origin=origin) for text in topics]
    posts.set_topics(project.store, listed)
    notify(f"Writing from {plural(len(topics), 'topic')} ({origin})." if topics else "No longer writing from topics.")


def read_topics(path: Path) -> list[str]:
    """The distinct topics of a file that has one on each line. Lines that begin with # are comments."""
    if not path.is_file():
        raise InputError(f"{path}: no such file of topics. Check the path, or use the packaged list: {EVERYDAY}.")
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{path}: topics are read from plain text. Save it as a .txt file with one topic a line.")
    topics: dict[str, str] = {}
    repeated = 0
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            topic = _topic_in(line, path, number)
            if not topic or (not topics and topic.casefold() in _HEADINGS):
                continue
            if topic.casefold() in topics:
                repeated += 1
            topics.setdefault(topic.casefold(), topic)
            if len(topics) > MOST_TOPICS:
                raise InputError(f"{path}, line {number}: more than {MOST_TOPICS:,} topics. Shorten the list.")
    if not topics:
        raise InputError(f"{path}: no topic in this file. Write one on each line, such as: a shift swap")
    if repeated:
        notify(f"{path}: left out {plural(repeated, 'repeated topic')}.")
    return list(topics.values())


def looks_like_topics(path: Path) -> bool:
    """Tell a small file of many short lines, none of which is a sentence or a row of a table."""
    if path.suffix.lower() not in (".txt", ".md", ".csv") or not path.is_file() or path.stat().st_size > 200_000:
        return False
    try:
        topics = [line for line in map(str.strip, read_text(path).splitlines()) if line and not line.startswith("#")]
    except InputError:
        return False
    short = [topic for topic in topics if len(topic.split()) <= 8 and not re.search(r"[,;|\t{]|[.!?]$", topic)]
    return len(topics) >= 4 and len(short) >= 0.9 * len(topics)


def _topic_in(line: str, path: Path, number: int) -> str:
    """The line without its list marker, and without the quotes and empty cells that a spreadsheet adds."""
    text = " ".join(line.split()).rstrip(",; ")
    if text.startswith("#"):
        return ""
    if len(text) > LONGEST_TOPIC:
        raise InputError(
            f"{path}, line {number}: a topic has {LONGEST_TOPIC} characters at most. Shorten it, or give posts "
            "with --source."
        )
    if text.startswith('"') and text.endswith('"'):
        text = ",".join(next(csv.reader([text])))
    return text.removeprefix("- ").removeprefix("* ").removeprefix("• ").strip()
