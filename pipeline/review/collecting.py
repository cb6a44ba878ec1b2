"""Read returned sheets and Label Studio exports, and tell whose answers they hold."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Broken, Entry, as_text, column_name
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR, WORKER
from chiaroscuro.pipeline.review import identity, label_studio
from chiaroscuro.pipeline.review.returns import Returned
from chiaroscuro.pipeline.review.sheets import ANSWER_COLUMNS, HEADER_NAMES, RULING_COLUMNS, ColumnsToFill, cells_of
from chiaroscuro.pipeline.review.team import team
from chiaroscuro.pipeline.store import decisions, remembered, review
from chiaroscuro.pipeline.store.standing import IMPORTED

# What people write under 'skip' or 'drop'. Anything else is a yes with its reason.
_NO = {"", "no", "n", "false", "0", "-", "n/a", "na", "none", "keep", "ok"}
_YES = {"yes", "y", "true", "1", "x", "skip", "drop"}


class ReturnReader:
    """Reads the files of one import, and stores nothing.

    `annotator` is whose sheets they are, and `user_names` who Label Studio's user numbers are, if the maintainer says.
    """

    def __init__(self, project: Project, annotator: str | None, user_names: Mapping[str, str]) -> None:
        self._store = project.store
        self._annotator = annotator
        self._user_names = user_names
        self._voided = decisions.voided(self._store)
        self._people = list(dict.fromkeys([*team(project).names, *identity.known(self._store)]))
        self.warnings: list[str] = []
        # Those of earlier imports, and those that these files add.
        self.label_studio_users = self._earlier_label_studio_users()

    def read(self, path: Path) -> list[Returned | Broken]:
        records = list(reading.read(path, HEADER_NAMES | {"annotations"}))
        entries = [record for record in records if isinstance(record, Entry)]
        broken = [record for record in records if isinstance(record, Broken)]
        if not entries:
            cause = f"{broken[0].place}: {broken[0].cause}" if broken else f"{path}: no rows, or only a header"
            raise InputError(f"{cause}. Is it the sheet that was filled in?")
        if any(map(label_studio.is_export, entries)):
            rows = label_studio.read_export(entries, self._user_names, self.label_studio_users, path)
        else:
            rows = self._read_sheet(path, entries)

        spellings = {ADJUDICATOR: ADJUDICATOR}
        for name in sorted({row.person for row in rows} - {ADJUDICATOR}):
            spellings[name] = self._identify(name, path)
        return [*broken, *(row._replace(person=spellings[row.person]) for row in rows)]

    def _earlier_label_studio_users(self) -> label_studio.Users:
        """Return who each user number was. A voided person's number is forgotten if it is now given a name again."""
        users = remembered.LABEL_STUDIO_USERS.get(self._store)
        for names in users.values():
            for number in self._user_names:
                if names.get(number) in self._voided:
                    del names[number]
        return users

    def _identify(self, name: str, path: Path) -> str:
        """Return a name as the project spells it. A new one is taken as one more person, unless that is doubtful."""
        name = identity.spelt_as_before(name, self._people)
        if name in self._people:
            return name
        if name.startswith((WORKER, IMPORTED)):
            raise InputError(f"{path}: '{name}' cannot be an annotator's name. Give --annotator NAME.")
        identity.refuse_if_doubtful(name, self._people, str(path))
        self.warnings.append(f"{path}: {name} is not on the team, and counts as one more person.")
        self._people.append(name)
        return name

    def _read_sheet(self, path: Path, entries: Sequence[Entry]) -> list[Returned]:
        present: set[str] = set()
        for entry in entries:
            present.update(entry.fields)
        is_adjudication = "gold_a" in present
        columns = RULING_COLUMNS if is_adjudication else ANSWER_COLUMNS
        for column in ("id", *columns.labels):
            if column not in present:
                raise InputError(
                    f"{path}: no column '{column}'. Use a sheet from `review export`, with its header row."
                )
        names_in_rows = {as_text(entry.fields.get("annotator")) for entry in entries} - {""}
        owner = self._owner(path, names_in_rows)

        rows = []
        for entry in entries:
            cells = cells_of(entry)
            person = ADJUDICATOR if is_adjudication else self._annotator or cells.get("annotator") or owner
            if person is None:
                raise InputError(f"{path}: cannot tell whose sheet this is. Give --annotator NAME.")
            rows.append(_sheet_row(entry.place, cells, columns, person))
        return rows

    def _owner(self, path: Path, names_in_rows: set[str]) -> str | None:
        """Tell whose sheet it is, by its rows or else by its file name. Refuses a sheet on which they disagree."""
        file_name = f"_{column_name(path.stem)}_"
        names_in_file_name = [name for name in self._people if f"_{column_name(name)}_" in file_name]
        by_rows = min(names_in_rows) if len(names_in_rows) == 1 else None
        by_file_name = names_in_file_name[0] if len(names_in_file_name) == 1 else None
        if self._annotator:
            self._refuse_if_imported_for_another(path, self._annotator, names_in_rows)
        elif by_rows and by_file_name and by_rows.casefold() != by_file_name.casefold():
            raise InputError(
                f"{path}: named for {by_file_name}, but its rows say {by_rows}. Settle it with --annotator."
            )
        return by_rows or by_file_name

    def _refuse_if_imported_for_another(self, path: Path, annotator: str, names_in_rows: set[str]) -> None:
        senders = set(review.who_sent(self._store, content_hash(path))) - self._voided.keys()
        named_senders = names_in_rows & senders
        if named_senders and identity.spelt_as_before(annotator, self._people) not in senders:
            raise InputError(
                f"{path}: this very file was imported as {min(named_senders)}'s, and one person's answers must "
                f"not count twice. If it is {annotator}'s, write that in its column 'annotator'."
            )


def content_hash(path: Path) -> str:
    """Return the hash that a file's answers record as their source."""
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def _sheet_row(place: str, cells: dict[str, str], columns: ColumnsToFill, person: str) -> Returned:
    labels = {column: cells.get(column, "") for column in columns.labels}
    way_out = cells.get(columns.way_out, "")
    skips_in_a_label = any(text.lower() in ("skip", "skipped") for text in labels.values())
    notes = []
    if way_out.lower() not in _NO | _YES:
        notes.append(way_out)
    if cells.get("note"):
        notes.append(cells["note"])
    return Returned(
        place=place,
        id=cells.get("id", ""),
        sentence=cells.get("sentence", ""),
        roles=(cells.get("person_a", ""), cells.get("person_b", "")),
        person=person,
        cells=labels,
        skipped=way_out.lower() not in _NO or skips_in_a_label,
        note="; ".join(notes),
    )
