"""Take in sheets and Label Studio exports as they really come back."""

import hashlib
import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Broken, Entry, as_text, column_name
from chiaroscuro.pipeline.files.writing import unguarded
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR, WORKER, Answer, Item
from chiaroscuro.pipeline.review import answers, assignment, identity, label_studio
from chiaroscuro.pipeline.review.assignment import hand_out
from chiaroscuro.pipeline.review.blind import BlindItem, blind
from chiaroscuro.pipeline.review.returns import Returned
from chiaroscuro.pipeline.review.sheets import ANSWER_COLUMNS, HEADER_NAMES, RULING_COLUMNS
from chiaroscuro.pipeline.review.team import adopt_rule, team
from chiaroscuro.pipeline.store import decisions, review, scenes
from chiaroscuro.pipeline.store.standing import IMPORTED
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Labels, Record
from chiaroscuro.taxonomy.yaml_file import suggestion

_NO = {"", "no", "n", "false", "0", "-", "n/a", "na", "none", "keep", "ok"}
_LABEL_STUDIO_USERS = "label_studio_users"
_YES = {"yes", "y", "true", "1", "x", "skip", "drop"}


class Imported(Record):
    read: int
    # new, changed, unchanged, outdated, blank, half_filled, withdrawn or problem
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
        store, voided = self.project.store, decisions.voided(self.project.store)
        self._warnings, self._changes, self._notes = list[str](), list[str](), 0
        self._people = list(dict.fromkeys([*team(self.project).names, *identity.known(store)]))
        self._remembered = {
            assignee: {number: name for number, name in own.items() if not (name in voided and number in self.users)}
            for assignee, own in store.get(_LABEL_STUDIO_USERS, {}).items()
        }
        counts, problems = Counter[str](), list[str]()
        store.make_durable()
        # Every file is read before any is stored, so that a wrong file changes nothing.
        read = [(path, self._read(path)) for path in files]
        self._sources = {path: _source(path) for path in files}
        with store.transaction():
            adopt_rule(self.project)
            store.set(_LABEL_STUDIO_USERS, self._remembered)
            # The file that was saved last has the last word.
            for path, rows in sorted(read, key=lambda one: one[0].stat().st_mtime_ns):
                seen: dict[tuple[str, str], Answer] = {}
                for row in rows:
                    try:
                        if isinstance(row, Broken):
                            raise _Problem(f"{row.place}: {row.cause}.")
                        counts[self._take(row, path, seen)] += 1
                    except _Problem as problem:
                        counts["problem"] += 1
                        problems.append(str(problem))
                for name in sorted({person for _, person in seen} & voided.keys()):
                    self._warnings.append(f"{path}: {name} is voided, so these answers are kept but do not count.")
            hand_out(self.project)
        return Imported(
            read=counts.total(),
            rows=counts,
            problems=problems,
            warnings=[*identity.twins(store), *self._warnings],
            changes=self._changes,
            notes=self._notes,
            items=review.counts(store),
        )

    def _read(self, path: Path) -> list[Returned | Broken]:
        read = list(reading.read(path, HEADER_NAMES | {"annotations"}))
        entries, broken = [r for r in read if isinstance(r, Entry)], [r for r in read if isinstance(r, Broken)]
        if any(map(label_studio.is_export, entries)):
            rows = label_studio.read_export(entries, self.users, self._remembered, path)
        else:
            rows = self._sheet(path, entries, broken)
        names = {name: self._identified(name, path) for name in sorted({row.person for row in rows} - {ADJUDICATOR})}
        return [*broken, *(row._replace(person=names.get(row.person, ADJUDICATOR)) for row in rows)]

    def _identified(self, name: str, path: Path) -> str:
        if (name := identity.spelt_as_before(name, self._people)) not in self._people:
            if name.startswith((WORKER, IMPORTED)):
                raise InputError(f"{path}: '{name}' cannot be an annotator's name. Give --annotator NAME.")
            identity.refuse_if_doubtful(name, self._people, str(path))
            self._warnings.append(f"{path}: {name} is not on the team, and counts as one more person.")
            self._people.append(name)
        return name

    def _sheet(self, path: Path, entries: Sequence[Entry], broken: Sequence[Broken]) -> list[Returned]:
        if not entries:
            cause = f"{broken[0].place}: {broken[0].cause}" if broken else f"{path}: no rows, or only a header"
            raise InputError(f"{cause}. Is it the sheet that was filled in?")
        present = {column for entry in entries for column in entry.fields}
        columns = RULING_COLUMNS if "gold_a" in present else ANSWER_COLUMNS
        if missing := [column for column in ("id", *columns[:2]) if column not in present]:
            raise InputError(
                f"{path}: no column '{missing[0]}'. Use a sheet from `review export`, with its header row."
            )
        default = self._owner(path, {as_text(entry.fields.get("annotator")) for entry in entries} - {""})
        rows = []
        for entry in entries:
            cell = {name: unguarded(as_text(value)) for name, value in entry.fields.items()}
            person = ADJUDICATOR if columns == RULING_COLUMNS else self.annotator or cell.get("annotator") or default
            if person is None:
                raise InputError(f"{path}: cannot tell whose sheet this is. Give --annotator NAME.")
            labels, way_out = {name: cell.get(name, "") for name in columns[:2]}, cell.get(columns[2], "")
            skipped = way_out.lower() not in _NO or any(text.lower() in ("skip", "skipped") for text in labels.values())
            note = "; ".join(filter(None, ["" if way_out.lower() in _NO | _YES else way_out, cell.get("note")]))
            shown = cell.get("id", ""), cell.get("sentence", ""), (cell.get("person_a", ""), cell.get("person_b", ""))
            rows.append(Returned(entry.place, *shown, person, labels, skipped, note))
        return rows

    def _owner(self, path: Path, named: set[str]) -> str | None:
        """Whose sheet it is, by its rows or else by its name."""
        in_name = [name for name in self._people if f"_{column_name(name)}_" in f"_{column_name(path.stem)}_"]
        if self.annotator:
            others = {*review.who_sent(self.project.store, _source(path))} - {*decisions.voided(self.project.store)}
            if named & others and identity.spelt_as_before(self.annotator, self._people) not in others:
                raise InputError(
                    f"{path}: this very file was imported as {min(named & others)}'s, and one person's answers must "
                    f"not count twice. If it is {self.annotator}'s, write that in its column 'annotator'."
                )
        elif len(named) == len(in_name) == 1 and in_name[0].casefold() != min(named).casefold():
            raise InputError(
                f"{path}: named for {in_name[0]}, but its rows say {min(named)}. Settle it with --annotator."
            )
        return min(named) if len(named) == 1 else in_name[0] if len(in_name) == 1 else None

    def _take(self, row: Returned, path: Path, seen: dict[tuple[str, str], Answer]) -> str:
        filled = sum(map(bool, row.cells.values()))
        if not row.skipped and filled < 2:
            # An adjudication sheet comes with the undisputed label filled in.
            if not filled or row.person == ADJUDICATOR:
                return "blank"
            self._warnings.append(f"{row.place}: only one of the two people has a label, so the row was not taken.")
            return "half_filled"
        item = _find(self.project, row)
        shown = blind(self.project, item.id, item.version_id)
        if not shown.sentence:
            return "withdrawn"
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
        if seen.setdefault((item.id, answer.person), answer).labels != answer.labels:
            raise _Problem(
                f"{row.place}: {item.id} is in this file twice, with different answers. Delete the wrong row."
            )
        outcome, last = answers.record(self.project, item, answer, self.overwrite, {*self._sources.values()})
        whose = f"{row.place}: {row.person or 'the adjudicator'}'s answer to {item.id}"
        if last and outcome == "changed":
            self._changes.append(f"{whose} changes from {_told(last)} to {_told(answer)}.")
        elif last and outcome == "outdated" and last.labels != answer.labels:
            self._warnings.append(
                f"{whose} stays {_told(last)}, which is later than this row's {_told(answer)}. "
                "--overwrite takes the row all the same."
            )
        if outcome in ("new", "changed"):
            self._notes += bool(row.note)
            if row.skipped and filled == 2:
                self._warnings.append(f"{row.place}: marked to skip or drop, so its labels were not taken.")
        return outcome

    def _to_the_text_seen(self, answer: Answer, row: Returned, item: Item) -> Answer:
        """A sheet may be older than an edit, and a person may have changed the sentence in it."""
        revisions = scenes.revisions_of(self.project.store, item.version_id)
        same = [
            one for one in revisions if not row.sentence or _letters(one.version.sentence) == _letters(row.sentence)
        ]
        same = [one for one in same if [*map(_letters, one.version.roles)] == [*map(_letters, row.roles)]] or same
        if same:
            own = [one for one in review.history(self.project.store, item.id) if one.person == answer.person]
            answered_since = any(one.revision > same[-1].number for one in own)
            if not answered_since and not all(one.keeps_gold for one in revisions if one.number > same[-1].number):
                self._warnings.append(
                    f"{row.place}: {item.id} was edited after this sheet was written. The answer is kept with the old "
                    "text and does not count. `review export` asks again."
                )
            return answer.model_copy(update={"revision": same[-1].number})
        if not self.accept_edited:
            raise _Problem(
                f"{row.place}: the sentence was edited, or the rows were sorted apart from their ids. "
                "Restore it, or give --accept-edited."
            )
        self._warnings.append(
            f"{row.place}: the labels are taken, and the edited sentence is kept as a note. To use it, run: "
            f"chiaroscuro edit {item.id} --sentence {shlex.quote(row.sentence)} --reason WHY"
        )
        return answer.model_copy(update={"note": "; ".join(filter(None, (row.note, f"Edited to: {row.sentence}")))})


def _source(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def _told(answer: Answer) -> str:
    return " and ".join(answer.labels or ["a skip" if answer.person else "a drop"]) + f" ({answer.note[:40]})" * bool(
        answer.note
    )


def _labels(row: Returned, shown: BlindItem) -> Labels:
    (a, b), faults = (column_name(text) for text in row.cells.values()), []
    for (column, text), label, person in zip(row.cells.items(), (a, b), shown.people, strict=True):
        if label not in person.options:
            remedy = suggestion(label, person.options)
            faults.append(f"{row.place}, column {column}: '{text[:40]}' is not an option for {person.role}. {remedy}")
    if faults:
        raise _Problem("\n".join(faults))
    return a, b


def _find(project: Project, row: Returned) -> Item:
    """By item id. Tasks made elsewhere may carry a scene's or a version's id instead."""
    store = project.store
    if item := review.item(store, row.id.lower()):
        return item
    versions = scenes.rows_of(store, scenes.resolve(store, row.id) or "")
    if not versions:
        raise _Problem(f"{row.place}: '{row.id[:40]}' is no item of this project. Restore the id, or check -p.")
    version = max(versions, key=lambda v: (v.id == row.id, _letters(v.version.sentence) == _letters(row.sentence)))
    existing = [item for item in review.items_of(store, version.scene_id) if item.version_id == version.id]
    return (
        existing[0] if existing else assignment.add_item(project, version.scene_id, version.id, team(project).per_item)
    )


def _letters(sentence: str) -> str:
    """What survives a spreadsheet: it may change quotes, spaces, case and the encoding of accents."""
    return re.sub(r"[^a-z0-9]", "", sentence.lower())
