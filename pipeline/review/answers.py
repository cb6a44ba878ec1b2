"""Store an answer, unless it is an old word that would undo a later one."""

from collections.abc import Container, Sequence

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Answer, Item
from chiaroscuro.pipeline.review.returns import RowResult
from chiaroscuro.pipeline.store import review


def record(
    project: Project, item: Item, answer: Answer, overwrite: bool = False, read_with: Container[str] = ()
) -> tuple[RowResult, Answer | None]:
    """Store an answer if it is news. Returns what became of it, and the person's answer until now.

    `read_with` holds the hashes of the files that are imported together.
    """
    store = project.store
    skips_leave_out = project.config.review.skips == "leave_out"
    with store.transaction():
        earlier = [old for old in review.history(store, item.id) if old.person == answer.person]
        last = earlier[-1] if earlier else None
        same_from_files = [old for old in earlier if _is_from_file(old) and old.said == answer.said]

        if last and last.said == answer.said and not answer.labels and review.was_lifted(store, item, answer.person):
            # The same skip or drop is news after a restoration, unless it comes from a sheet that gave it before.
            is_replayed = any(old.source == answer.source or old.sheet == answer.sheet for old in same_from_files)
            if is_replayed and not overwrite:
                return RowResult.OUTDATED, last
            review.add_answer(store, item, answer, skips_leave_out)
            return RowResult.NEW, last
        if last and last.said == answer.said:
            # What a file says is noted once, so that it is known as old if the person changes their mind.
            if _is_from_file(answer) and not same_from_files:
                review.add_answer(store, item, answer, skips_leave_out)
            return RowResult.UNCHANGED, last
        if last and _is_from_file(answer) and not overwrite and _is_old(answer, last, same_from_files, read_with):
            return RowResult.OUTDATED, last
        review.add_answer(store, item, answer, skips_leave_out)
    if last and last.revision == answer.revision:
        return RowResult.CHANGED, last
    return RowResult.NEW, last


def _is_from_file(answer: Answer) -> bool:
    return answer.source != "page"


def _is_old(answer: Answer, last: Answer, same_from_files: Sequence[Answer], read_with: Container[str]) -> bool:
    """Tell whether a file's answer was given before the person's last one, which it differs from."""
    if answer.revision < last.revision:
        return True
    if answer.given and last.given and answer.given != last.given:
        return answer.given < last.given
    repeats = [old for old in same_from_files if old.given in (None, answer.given)]
    if not repeats:
        return False
    if last.sheet == answer.sheet:
        # The sheet that gave the last answer has been changed back.
        return False
    if not _is_from_file(last) or last.source in read_with:
        return True
    # The very file of an earlier import, given on its own, undoes a later file.
    is_the_very_file = any(old.source == answer.source for old in repeats)
    return not is_the_very_file
