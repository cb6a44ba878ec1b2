import json as jsonlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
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

    own = [str(Path(reference).absolute()) if ".py:" in reference else reference for reference in validator or ()]
    project = configured = Project.open_or_default(folder if file else folder or Path())
    if own or nrc_gate:
        flags = {"leakage": {"nrc_gate": nrc_gate or None}, "validators": [*project.config.validators, *own]}
        project = replace(project, config=project.config.overridden(flags))
    # Only the project's own rules decide what counts in it. A flag holds for one look.
    saves = not file and profile == Profile.strict and project is configured
    rows = failed = 0
    kinds, skipped = Counter[str](), Counter[str]()
    for place, row, report in _reports(file, project, profile, saves):
        rows, failed = rows + 1, failed + bool(report.violations)
        kinds.update(violation.validator for violation in report.violations)
        skipped.update(report.skipped)
        if json:
            print(jsonlib.dumps({"id": row.id} | report.model_dump()))
            continue
        for violation in report.violations:
            _print_violation(place, row, violation, "red")
        for note in report.advice if advice else ():
            _print_violation(place, row, note, "yellow")
    if not json:
        say(
            f"{failed:,} of {plural(rows, 'row')} {'has' if failed == 1 else 'have'} violations"
            + (f": {listing(kinds)}." if failed else "."),
            "bold",
        )
        if skipped:
            say(f"Skipped for want of their fields (rows): {listing(skipped)}.")
        if failed and saves:
            say(
                "Built scenes that fail no longer count, and the next `build` refills them. Imported scenes stay, "
                "and so do scenes with gold that break only a packaged rule."
            )
        elif failed and not file:
            say("No scene was set aside: only the rules in chiaroscuro.yaml do that, with `validate` and no flags.")
    if failed:
        raise Exit(1)


def _reports(
    file: Path | None, project: "Project", profile: Profile, saves: bool
) -> Iterator[tuple[str, "Row", "Report"]]:
    from chiaroscuro.pipeline.files.flat import located_rows
    from chiaroscuro.pipeline.operations.recheck import recheck
    from chiaroscuro.pipeline.store import scenes
    from chiaroscuro.validators.suite import validate

    if not file and profile == Profile.strict:
        return ((row.id, row, report) for row, report in recheck(project, saves))
    rows = located_rows(file) if file else (("", row) for row in scenes.rows(project.store))
    name: Literal["paper", "strict"] = "paper" if profile == Profile.paper else "strict"
    return ((f"{at} ({row.id})" if at else row.id, row, validate(row.version, project.rules, name)) for at, row in rows)


def _print_violation(place: str, row: "Row", violation: "Violation", colour: str) -> None:
    parts = (f"{place}: ", "bold"), (f"{violation.validator}/{violation.code} ", colour), (violation.message, "")
    lines = [Text.assemble(*((printable(text), style) for text, style in parts))]
    if violation.span:
        sentence = printable(row.version.sentence).replace("\n", " ")
        start, end = violation.span[0], min(violation.span[1], violation.span[0] + CONTEXT)
        before = "…" * (start > CONTEXT) + sentence[max(start - CONTEXT, 0) : start]
        after = sentence[end : end + CONTEXT] + "…" * (end + CONTEXT < len(sentence))
        lines.append(Text.assemble(f"    {before}", (sentence[start:end], colour), after))
        lines.append(Text(" " * (4 + len(before)) + "^" * (end - start), colour))
    text = Text("\n").join(lines)
    # Rich is slow, and has nothing to add in a pipe.
    say(text) if out.is_terminal else print(text.plain)
