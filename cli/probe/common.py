"""The options that the probes share, and how a probe's result is shown."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chiaroscuro.cli.output import emit, listing, print_section, say, spending

if TYPE_CHECKING:
    from chiaroscuro.evaluation.asking import Respondent
    from chiaroscuro.evaluation.probes.result import Probed
    from chiaroscuro.pipeline.project import Project

TEXTS_HELP = "A release, a file of scenes, or texts about one person with a column 'emotion'."
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
Texts = Annotated[Path, Argument(metavar="FILE", help=TEXTS_HELP)]
TextColumn = Annotated[str | None, Option(help="The column that holds the texts.", metavar="NAME")]
Dimensions = Annotated[str | None, Option(help="core, carebench, envent, or your own YAML file.", metavar="SET")]
Encoder = Annotated[str, Option(help="A sentence-transformers model.", metavar="M")]
Page = Annotated[Path | None, Option("--html", help="The page with plots. In probes/ by default.", metavar="FILE")]


def respondent_for(project: "Project", model: str | None) -> "Respondent":
    """Return the named model as a respondent, or the default one if none is named."""
    from chiaroscuro.evaluation.asking import respondents

    return respondents(project, [model] if model else [])[0]


def default_path(folder: Path, suffix: str, *names: str | None) -> Path:
    from chiaroscuro.pipeline.files.writing import file_name

    return folder / "probes" / (file_name("-".join(filter(None, names))) + suffix)


def report(
    title: str,
    probed: "Probed",
    page: Path,
    json: bool,
    respondents: Sequence["Respondent"] = (),
    files: Sequence[Path] = (),
    **left_out: int,
) -> None:
    """Write a probe's page, and print its result. `left_out` counts, by reason, what the probe could not use."""
    from chiaroscuro.evaluation.report.page import write_page
    from chiaroscuro.evaluation.report.sections import Section

    omissions = Counter(left_out)
    for respondent in respondents:
        omissions += Counter({f"{fault} replies": count for fault, count in respondent.unusable.items()})
    left_out = {reason: count for reason, count in omissions.items() if count}
    sections = [part.section for part in probed.parts.values()]
    if left_out:
        sections.append(Section(title="Left out", text=f"{listing(left_out)}."))
    write_page(page, title, probed.finding, sections)
    if json:
        figures = {name: part.figures for name, part in probed.parts.items()}
        calls = respondents[0].budget.calls if respondents else 0
        emit({"finding": probed.finding, **figures, "left_out": left_out, "calls": calls, "files": [*files, page]})
        return
    for section in sections:
        print_section(section)
    written = f"Written: {', '.join(map(str, [*files, page]))}."
    say(f"\n{spending(respondents)} {written}" if respondents else f"\n{written}")
    say(probed.finding, "bold")
