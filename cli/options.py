"""Options that several commands share."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from enum import StrEnum
from functools import update_wrapper
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from chiaroscuro.decoding import named_encoding
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.store.runs import recording

if TYPE_CHECKING:
    from chiaroscuro.pipeline.project import Project


class PromptStyle(StrEnum):
    auto = "auto"
    free = "free"
    guided = "guided"


class Grouping(StrEnum):
    generator = "generator"
    prompt = "prompt"


def _model_option(*names: str, help: str, metavar: str) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel="Model")


def _bare_ids(ids: list[str] | None) -> list[str]:
    """Ids that come of a file may bring its byte order mark and its line ends along."""
    lines = "\n".join(ids or ()).replace("\ufeff", "").splitlines()
    return [line.strip() for line in lines if line.strip()]


Command = Callable[..., None]
HERE = Path()
JUDGE = "Blind judge"
Folder = Annotated[Path, Option("--project", "-p", help="The project's folder.", metavar="DIR")]
MaybeFolder = Annotated[Path | None, Option("--project", "-p", help="The project's folder.", metavar="DIR")]
Json = Annotated[bool, Option("--json", help="Print JSON, and nothing else, on standard output.")]
Direct = Annotated[bool, Option("--direct", help="Run the same steps without Prefect.")]
Seed = Annotated[int | None, Option(help="Fixes this project's choices by chance.", metavar="N")]
Html = Annotated[Path | None, Option(help="Also write one self-contained page with plots.", metavar="FILE")]
Sources = Annotated[list[str] | None, Option("--source", help="Posts to read first. May be repeated.", metavar="FILE")]
Topics = Annotated[
    str | None, Option(help="Write from topics: a file with one on each line, everyday, or none.", metavar="FILE")
]
Split = Annotated[str | None, Option(help="Only train, val or test.", metavar="NAME")]
Limit = Annotated[int | None, Option(min=1, help="Only this many scenes, drawn by the seed.", metavar="N")]
By = Annotated[Grouping | None, Option(help="Also give the figures for each generator or prompt.", metavar="WHAT")]
JudgeName = Annotated[
    str | None, Option("--judge", help="A model that reads blind.", metavar="M", rich_help_panel=JUDGE)
]
JudgeUrl = Annotated[str | None, Option(help="Its endpoint.", metavar="URL", rich_help_panel=JUDGE)]
Ids = Annotated[list[str], Argument(metavar="ID…", help="Scenes, versions, review items or posts.", callback=_bare_ids)]
Key = Annotated[Path | None, Option(help="The private key of a release with hidden test labels.", metavar="FILE")]
Only = Annotated[
    str | None, Option(help="Only the test scenes that were never-public, or the ids in a file.", metavar="PART")
]
Latex = Annotated[Path | None, Option(help="Also write the tables for a paper.", metavar="FILE")]
Plots = Annotated[Path | None, Option(help="Also write each plot as SVG and PDF.", metavar="DIR")]
SkipUnparsed = Annotated[bool, Option("--skip-unparsed", help="Leave out answers that could not be read.")]
ModelName = Annotated[
    str | None, _model_option("--model", help="A model's name, a .gguf file, or embedded (the default).", metavar="M")
]


@dataclass(frozen=True)
class Calling:
    """The options of every command that calls a model. A command takes them as its parameter `calling`."""

    base_url: Annotated[str | None, _model_option(help="Any OpenAI-compatible endpoint.", metavar="URL")]
    concurrency: Annotated[int | None, _model_option(help="Requests in flight.", metavar="N")]
    max_cost: Annotated[float | None, _model_option(help="The most that this run may spend.", metavar="USD")]
    max_calls: Annotated[int | None, _model_option(help="The most calls that this run may make.", metavar="N")]

    @property
    def flags(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Calling)}


@dataclass(frozen=True)
class Writing(Calling):
    model: ModelName
    style: Annotated[PromptStyle | None, _model_option(help="auto, free, or guided for small models.", metavar="STYLE")]

    @property
    def flags(self) -> dict[str, Any]:
        style = self.style.value if self.style else None
        return super().flags | {"model": self.model, "style": style}


@dataclass(frozen=True)
class Testing(Calling):
    model: ModelName


@dataclass(frozen=True)
class Comparing(Calling):
    models: Annotated[
        list[str] | None,
        _model_option("--model", help="A model to test; embedded by default. May be repeated.", metavar="M"),
    ]


def with_model_options(command: Command) -> Command:
    """Show Typer the fields of the parameter `calling` as options of the command."""
    calling = inspect.signature(command).parameters.get("calling")
    if not calling:
        return command
    options = {field.name: field.type for field in fields(calling.annotation)}

    def gathered(**given: Any) -> None:
        values = {name: given.pop(name) for name in options}
        command(**given, calling=calling.annotation(**values))

    return _with_options(gathered, command, options, instead_of="calling")


def reads_files(command: Command) -> Command:
    """Give the command --encoding, for all the files that it reads."""

    def with_encoding(encoding: str | None, **given: Any) -> None:
        token = named_encoding.set(encoding)
        try:
            command(**given)
        finally:
            named_encoding.reset(token)

    option = Option(help="Of files that are not Unicode, if the guess is wrong.", metavar="NAME")
    return _with_options(with_encoding, command, {"encoding": Annotated[str | None, option]})


def logged(name: str, dry_run_spends: bool = False) -> Callable[[Command], Command]:
    """Put the runs of a command that changes things or spends into the project's log. A free dry run stays out."""

    def decorate(command: Command) -> Command:
        def with_log(**given: Any) -> None:
            if (given.get("dry_run") and not dry_run_spends) or given.get("estimate"):
                command(**given)
                return
            options = dict(given)
            if "calling" in given:
                options |= vars(given["calling"])
            with recording(name, options):
                command(**given)

        return _with_options(with_log, command, {})

    return decorate


def _with_options(wrapper: Command, command: Command, options: dict[str, Any], instead_of: str = "") -> Command:
    """Give the wrapper the signature that Typer is to see: the command's, plus these options and less `instead_of`."""
    signature = inspect.signature(command)
    parameters = [parameter for parameter in signature.parameters.values() if parameter.name != instead_of]
    for name, annotation in options.items():
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    update_wrapper(wrapper, command)
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def project_for_calls(folder: Path, seed: int | None, calling: Calling) -> "Project":
    """Open the project whose ledger will keep a tested model's replies, and make it if there is none."""
    from chiaroscuro.pipeline.project import CONFIG_NAME, Project
    from chiaroscuro.pipeline.support.console import notify

    is_new = not (folder / CONFIG_NAME).exists()
    project = Project.open(folder, create=True, seed=seed, **calling.flags)
    if is_new:
        notify(f"Started a project in {folder.resolve()}, whose ledger will keep the replies.")
    return project


def check_outputs(inputs: Iterable[Path | None], *others: Path | None, table: Path | None = None) -> None:
    """Refuse, before any work is paid for, an output that would destroy an input or has no known format."""
    from chiaroscuro.pipeline.files.writing import format_of
    from chiaroscuro.pipeline.project import CONFIG_NAME, STORE_NAME

    read = {path.resolve() for path in inputs if path}
    for path in filter(None, (*others, table)):
        if path.resolve() in read or path.name in (CONFIG_NAME, STORE_NAME):
            raise InputError(f"{path}: this command reads that file, and would overwrite it. Name another to write.")
    if table:
        format_of(table)


def source_flags(sources: list[str] | None, topics: str | None) -> dict[str, Any]:
    """Return the settings for --source and --topics, with paths that mean the same from the project's folder."""
    from chiaroscuro.pipeline.sources.origins import absolute
    from chiaroscuro.pipeline.sources.topics import absolute_topics

    return {"sources": [absolute(source) for source in sources or ()] or None, "topics": absolute_topics(topics)}
