"""Store an answer, unless it is an old word that would undo a later one."""

from collections.abc import Container, Sequence

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Answer, Item
from chiaroscuro.pipeline.store import review


def record(
    project: Project, item: Item, answer: Answer, overwrite: bool = False, read_with: Container[str] = ()
) -> tuple[str, Answer | None]:
    """Returns new, changed, unchanged or outdated, and the person's answer until now.

    `read_with` holds the hashes of the files that are imported together.
    """
    store = project.store
    with store.transaction():
        own = [earlier for earlier in review.history(store, item.id) if earlier.person == answer.person]
        last = own[-1] if own else None
        from_files = [old for old in own if old.source != "page" and old.said == answer.said]
        if last and last.said == answer.said:
            # What a file says is noted once, so that it is known as old if the person changes their mind.
            outcome, is_stored = "unchanged", answer.source != "page" and not from_files
        elif last and answer.source != "page" and not overwrite and _is_old(answer, last, from_files, read_with):
            outcome, is_stored = "outdated", False
        else:
            outcome, is_stored = "changed" if last and last.revision == answer.revision else "new", True
        if is_stored:
            review.add_answer(store, item, answer, project.config.review.skips == "leave_out")
    return outcome, last


def _is_old(answer: Answer, last: Answer, said_before: Sequence[Answer], read_with: Container[str]) -> bool:
    if answer.revision < last.revision:
        return True
    if answer.given and last.given and answer.given != last.given:
        return answer.given < last.given
    repeats = [old for old in said_before if old.given in (None, answer.given)]
    if not repeats or last.sheet == answer.sheet:
        return False  # It is new, or the sheet that gave the last answer has been changed back.
    # The very file of an earlier import, given on its own, undoes a later file.
    undoes = last.source != "page" and last.source not in read_with and answer.source in {old.source for old in repeats}
    return not undoes
