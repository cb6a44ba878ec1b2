"""Take in sheets and Label Studio exports as they really come back."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chiaroscuro.pipeline.files.entries import Broken, column_name
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR, Answer, Item, Revision
from chiaroscuro.pipeline.review import answers, assignment, identity
from chiaroscuro.pipeline.review.blind import BlindItem, blind
from chiaroscuro.pipeline.review.collecting import ReturnReader, content_hash
from chiaroscuro.pipeline.review.returns import Returned, RowResult
from chiaroscuro.pipeline.review.team import team
from chiaroscuro.pipeline.store import decisions, remembered, review, scenes
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Labels, Record
from chiaroscuro.taxonomy.yaml_file import suggestion

# One file's answers so far, by item id and person.
_AnswersInFile = dict[tuple[str, str], Answer]


class Imported(Record):
    read: int
    # How many rows had each `RowResult`.
    rows: dict[str, int]
    problems: list[str]
    warnings: list[str]
    # Each answer that is now another.
    changes: list[str]
    notes: int
    # The whole review after this import, by the state of its items.
    items: dict[str, int]


class _Problem(Exception):
    """One row cannot be taken. The others still are."""


@dataclass
class Importer:
    project: Project
    annotator: str | None = None
    # Label Studio's user numbers, with their names.
    users: Mapping[str, str] = field(default_factory=dict)
    accept_edited: bool = False
    overwrite: bool = False

    def run(self, files: Sequence[Path]) -> Imported:
        store = self.project.store
        reader = ReturnReader(self.project, self.annotator, self.users)
        store.make_durable()
        # Every file is read before any is stored, so that a wrong file changes nothing.
        rows_by_file = {path: reader.read(path) for path in files}
        self._sources = {path: content_hash(path) for path in files}
        self._counts = Counter[str]()
        self._problems: list[str] = []
        self._warnings = list(reader.warnings)
        self._changes: list[str] = []
        self._notes = 0
        with store.transaction():
            remembered.LABEL_STUDIO_USERS.set(store, reader.label_studio_users)
            # The file that was saved last has the last word.
            for path in sorted(files, key=lambda path: path.stat().st_mtime_ns):
                self._take_file(path, rows_by_file[path])
            assignment.hand_out(self.project)
        return Imported(
            read=self._counts.total(),
            rows=self._counts,
            problems=self._problems,
            warnings=[*identity.same_person_warnings(store), *self._warnings],
            changes=self._changes,
            notes=self._notes,
            items=review.counts(store),
        )

    def _take_file(self, path: Path, rows: Sequence[Returned | Broken]) -> None:
        seen: _AnswersInFile = {}
        for row in rows:
            try:
                result = self._take_row(row, path, seen)
            except _Problem as problem:
                result = RowResult.PROBLEM
                self._problems.append(str(problem))
            self._counts[result.value] += 1
        people = {person for _, person in seen}
        for name in sorted(people & decisions.voided(self.project.store).keys()):
            self._warnings.append(f"{path}: {name} is voided, so these answers are kept but do not count.")

    def _take_row(self, row: Returned | Broken, path: Path, seen: _AnswersInFile) -> RowResult:
        if isinstance(row, Broken):
            raise _Problem(f"{row.place}: {row.cause}.")
        if not row.skipped and not all(row.cells.values()):
            # An adjudication sheet comes with the undisputed label filled in.
            if not any(row.cells.values()) or row.person == ADJUDICATOR:
                return RowResult.BLANK
            self._warnings.append(f"{row.place}: only one of the two people has a label, so the row was not taken.")
            return RowResult.HALF_FILLED
        item = _item_for(self.project, row)
        shown = blind(self.project, item.id, item.version_id)
        if not shown.sentence:
            return RowResult.WITHDRAWN
        answer = Answer(
            person=row.person,
            labels=None if row.skipped else _labels(row, shown),
            note=row.note,
            source=self._sources[path],
            revision=scenes.revision_of(self.project.store, item.version_id),
            seconds=row.seconds,
            sheet=digest(str(path.resolve())),
            given=row.given,
        )
        answer = self._to_the_text_seen(answer, row, item)
        first_in_file = seen.setdefault((item.id, answer.person), answer)
        if first_in_file.labels != answer.labels:
            raise _Problem(
                f"{row.place}: {item.id} is in this file twice, with different answers. Delete the wrong row."
            )
        return self._record(answer, row, item)

    def _record(self, answer: Answer, row: Returned, item: Item) -> RowResult:
        """Store an answer, and note what the maintainer should hear of it."""
        result, last = answers.record(self.project, item, answer, self.overwrite, set(self._sources.values()))
        whose = f"{row.place}: {row.person or 'the adjudicator'}'s answer to {item.id}"
        if last and result == RowResult.CHANGED:
            self._changes.append(f"{whose} changes from {_in_words(last)} to {_in_words(answer)}.")
        elif last and result == RowResult.OUTDATED and last.labels != answer.labels:
            self._warnings.append(
                f"{whose} stays {_in_words(last)}, which is later than this row's {_in_words(answer)}. "
                "--overwrite takes the row all the same."
            )
        elif last and result == RowResult.OUTDATED and last.said == answer.said:
            self._warnings.append(f"{whose} was undone by `restore`. --overwrite takes the row all the same.")
        if result in (RowResult.NEW, RowResult.CHANGED):
            if row.note:
                self._notes += 1
            if row.skipped and all(row.cells.values()):
                self._warnings.append(f"{row.place}: marked to skip or drop, so its labels were not taken.")
        return result

    def _to_the_text_seen(self, answer: Answer, row: Returned, item: Item) -> Answer:
        """Tie an answer to the revision that its row shows, since a sheet may be older than an edit."""
        store = self.project.store
        revisions = scenes.revisions_of(store, item.version_id)
        seen_revision = _revision_shown(row, revisions)
        if seen_revision is None:
            return self._with_edited_sentence(answer, row, item)
        history = review.history(store, item.id)
        has_answered_since = any(old.person == answer.person and old.revision > seen_revision for old in history)
        still_counts = all(revision.keeps_gold for revision in revisions if revision.number > seen_revision)
        if not has_answered_since and not still_counts:
            self._warnings.append(
                f"{row.place}: {item.id} was edited after this sheet was written. The answer is kept with the old "
                "text and does not count. `review export` asks again."
            )
        return answer.model_copy(update={"revision": seen_revision})

    def _with_edited_sentence(self, answer: Answer, row: Returned, item: Item) -> Answer:
        """Refuse a row whose sentence the annotator changed, or keep that sentence as a note if edits are accepted."""
        if not self.accept_edited:
            raise _Problem(
                f"{row.place}: the sentence was edited, or the rows were sorted apart from their ids. "
                "Restore it, or give --accept-edited."
            )
        self._warnings.append(
            f"{row.place}: the labels are taken, and the edited sentence is kept as a note. To use it, run: "
            f"chiaroscuro edit {item.id} --sentence {shlex.quote(row.sentence)} --reason WHY"
        )
        note = f"Edited to: {row.sentence}"
        if row.note:
            note = f"{row.note}; {note}"
        return answer.model_copy(update={"note": note})


def _revision_shown(row: Returned, revisions: Sequence[Revision]) -> int | None:
    """Return the number of the last revision with the row's sentence, preferring one that has its roles too."""
    candidates = list(revisions)
    if row.sentence:
        sentence = _letters(row.sentence)
        candidates = [revision for revision in revisions if _letters(revision.version.sentence) == sentence]
    if not candidates:
        return None
    roles = list(map(_letters, row.roles))
    for revision in reversed(candidates):
        if list(map(_letters, revision.version.roles)) == roles:
            return revision.number
    return candidates[-1].number


def _in_words(answer: Answer) -> str:
    if answer.labels:
        words = " and ".join(answer.labels)
    elif answer.person == ADJUDICATOR:
        words = "a drop"
    else:
        words = "a skip"
    if answer.note:
        words += f" ({answer.note[:40]})"
    return words


def _labels(row: Returned, shown: BlindItem) -> Labels:
    """Return a row's two labels. It is a problem if one is not among that person's options."""
    labels = []
    faults = []
    for (column, text), person in zip(row.cells.items(), shown.people, strict=True):
        label = column_name(text)
        labels.append(label)
        if label not in person.options:
            remedy = suggestion(label, person.options)
            faults.append(f"{row.place}, column {column}: '{text[:40]}' is not an option for {person.role}. {remedy}")
    if faults:
        raise _Problem("\n".join(faults))
    label_a, label_b = labels
    return label_a, label_b


def _item_for(project: Project, row: Returned) -> Item:
    """Return the item that a row answers.

    A task that was made elsewhere may carry a scene's or a version's id instead. That version then enters review.
    """
    store = project.store
    if item := review.item(store, row.id.lower()):
        return item
    versions = scenes.rows_of(store, scenes.resolve(store, row.id) or "")
    if not versions:
        raise _Problem(f"{row.place}: '{row.id[:40]}' is no item of this project. Restore the id, or check -p.")
    with_its_id = [version for version in versions if version.id == row.id]
    with_its_sentence = [
        version for version in versions if _letters(version.version.sentence) == _letters(row.sentence)
    ]
    version = (with_its_id or with_its_sentence or versions)[0]
    for item in review.items_of(store, version.scene_id):
        if item.version_id == version.id:
            return item
    return assignment.add_item(project, version.scene_id, version.id, team(project).per_item)


def _letters(sentence: str) -> str:
    """Keep only what survives a spreadsheet, which may change quotes, spaces, case and the encoding of accents."""
    return re.sub(r"[^a-z0-9]", "", sentence.lower())
