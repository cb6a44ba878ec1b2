import json as jsonlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from rich.text import Text
from typer import Argument, Exit, Option

from chiaroscuro.cli.options import Json, MaybeFolder, logged, reads_files
from chiaroscuro.cli.output import listing, out, say
from chiaroscuro.pipeline.support.console import plural, printable

if TYPE_CHECKING:
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.taxonomy.records import Row, Violation
    from chiaroscuro.validators.suite import Report

CONTEXT = 35


class Profile(StrEnum):
    paper = "paper"
    strict = "strict"


@dataclass
class _Tally:
    rows: int = 0
    failed_rows: int = 0
    # Both are by validator.
    violations: Counter[str] = field(default_factory=Counter)
    skipped_rows: Counter[str] = field(default_factory=Counter)

    def add(self, report: "Report") -> None:
        self.rows += 1
        if report.violations:
            self.failed_rows += 1
        self.violations.update(violation.validator for violation in report.violations)
        self.skipped_rows.update(report.skipped)


@reads_files
@logged("validate")
def validate(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Flat rows. Without it, the project is rechecked.")
    ] = None,
    folder: MaybeFolder = None,
    profile: Annotated[Profile, Option(help="The published rules, or ours.")] = Profile.strict,
    advice: Annotated[bool, Option("--advice", help="Also print the NRC lexicon's advice.")] = False,
    nrc_gate: Annotated[bool, Option("--nrc-gate", help="Treat that advice as violations.")] = False,
    validator: Annotated[list[str] | None, Option(help="A validator of your own.", metavar="FILE.py:FUNCTION")] = None,
    json: Json = False,
) -> None:
    """Check scenes like a linter. Exit code 1 means that there are violations."""
    from chiaroscuro.pipeline.project import Project

    if not file and not folder:
        folder = Path()
    project = Project.open_or_default(folder)
    has_extra_rules = bool(validator) or nrc_gate
    if has_extra_rules:
        project = _with_extra_rules(project, validator or [], nrc_gate)
    # Only the project's own rules decide what counts in it. A flag holds for one look.
    saves = not file and profile == Profile.strict and not has_extra_rules
    tally = _Tally()
    for place, row, report in _reports(file, project, profile, saves):
        tally.add(report)
        if json:
            print(jsonlib.dumps({"id": row.id} | report.model_dump()))
        else:
            _print_report(place, row, report, advice)
    if not json:
        _print_tally(tally)
        if tally.failed_rows and not file:
            _print_consequence(saves)
    if tally.failed_rows:
        raise Exit(1)


def _with_extra_rules(project: "Project", references: list[str], nrc_gate: bool) -> "Project":
    validators = list(project.config.validators)
    for reference in references:
        validators.append(str(Path(reference).absolute()) if ".py:" in reference else reference)
    flags = {"leakage": {"nrc_gate": nrc_gate or None}, "validators": validators}
    return replace(project, config=project.config.overridden(flags))


def _reports(
    file: Path | None, project: "Project", profile: Profile, saves: bool
) -> Iterator[tuple[str, "Row", "Report"]]:
    """Yield where each row is, the row, and what the validators found in it."""
    from chiaroscuro.pipeline.files.flat import located_rows
    from chiaroscuro.pipeline.operations.recheck import recheck
    from chiaroscuro.pipeline.store import scenes
    from chiaroscuro.validators.suite import validate

    profile_name: Literal["paper", "strict"] = "paper" if profile == Profile.paper else "strict"
    if file:
        for location, row in located_rows(file):
            place = f"{location} ({row.id})" if location else row.id
            yield place, row, validate(row.version, project.rules, profile_name)
    elif profile == Profile.strict:
        for row, report in recheck(project, saves):
            yield row.id, row, report
    else:
        for row in scenes.rows(project.store):
            yield row.id, row, validate(row.version, project.rules, profile_name)


def _print_report(place: str, row: "Row", report: "Report", with_advice: bool) -> None:
    for violation in report.violations:
        _print_violation(place, row, violation, "red")
    if with_advice:
        for note in report.advice:
            _print_violation(place, row, note, "yellow")


def _print_violation(place: str, row: "Row", violation: "Violation", colour: str) -> None:
    heading = Text.assemble(
        (printable(f"{place}: "), "bold"),
        (printable(f"{violation.validator}/{violation.code} "), colour),
        printable(violation.message),
    )
    lines = [heading]
    if violation.span:
        lines.extend(_underlined(row.version.sentence, violation.span, colour))
    text = Text("\n").join(lines)
    if out.is_terminal:
        say(text)
    else:
        print(text.plain)  # Rich is slow, and has nothing to add in a pipe.


def _underlined(sentence: str, span: tuple[int, int], colour: str) -> list[Text]:
    """Return two lines: the span with some of the sentence around it, and carets under the span."""
    sentence = printable(sentence).replace("\n", " ")
    start, end = span
    end = min(end, start + CONTEXT)
    before = sentence[max(start - CONTEXT, 0) : start]
    if start > CONTEXT:
        before = f"…{before}"
    after = sentence[end : end + CONTEXT]
    if end + CONTEXT < len(sentence):
        after = f"{after}…"
    excerpt = Text.assemble(f"    {before}", (sentence[start:end], colour), after)
    carets = Text(" " * (4 + len(before)) + "^" * (end - start), colour)
    return [excerpt, carets]


def _print_tally(tally: _Tally) -> None:
    have = "has" if tally.failed_rows == 1 else "have"
    kinds = f": {listing(tally.violations)}" if tally.failed_rows else ""
    say(f"{tally.failed_rows:,} of {plural(tally.rows, 'row')} {have} violations{kinds}.", "bold")
    if tally.skipped_rows:
        say(f"Skipped for want of their fields (rows): {listing(tally.skipped_rows)}.")


def _print_consequence(was_saved: bool) -> None:
    """Say what the violations mean for the project's scenes."""
    if was_saved:
        say(
            "Built scenes that fail no longer count, and the next `build` refills them. Imported scenes stay, "
            "and so do scenes with gold that break only a packaged rule."
        )
    else:
        say("No scene was set aside: only the rules in chiaroscuro.yaml do that, with `validate` and no flags.")
