from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import emit, listing, print_section, say
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.support.console import plural


@options.reads_files
def train(
    file: Annotated[Path, Argument(metavar="FILE", help="A release, or a file of labelled rows.")],
    folder: options.MaybeFolder = None,
    out: Annotated[Path | None, Option(help="For the checkpoints. models/ by default.", metavar="DIR")] = None,
    encoder: Annotated[
        str | None, Option(help="A Hub name or a folder. roberta-large by default.", metavar="M")
    ] = None,
    arms: Annotated[
        list[str] | None, Option("--arm", help="release, goemotions or both. All three by default.", metavar="ARM")
    ] = None,
    goemotions: Annotated[str | None, Option(help="Its train.tsv. The Hub's copy by default.", metavar="FILE")] = None,
    outside: Annotated[
        list[str] | None, Option(help="Also test on this set. May be repeated.", metavar="NAME=SOURCE")
    ] = None,
    epochs: Annotated[int | None, Option(help="5 by default.", metavar="N")] = None,
    learning_rate: Annotated[float | None, Option(help="2e-5 by default.", metavar="X")] = None,
    batch_size: Annotated[int | None, Option(help="16 by default.", metavar="N")] = None,
    seeds: Annotated[int | None, Option(help="Train each arm this many times. 1 by default.", metavar="N")] = None,
    seed: options.Seed = None,
    html: options.Html = None,
    json: options.Json = False,
) -> None:
    """Fine-tune an encoder on a release, on GoEmotions and on both, and print how each transfers."""
    from chiaroscuro.evaluation.training import transfer
    from chiaroscuro.evaluation.training.results import sections
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.sources.origins import absolute

    options.check_outputs([file], html)
    described = Project.open_or_default(folder).config.train.outside
    sets = {name: layout.model_dump(exclude_unset=True) for name, layout in described.items()}
    for given in outside or ():
        name, _, source = given.partition("=")
        if not source:
            raise InputError(f"--outside {name}: no source. Write it as NAME=FILE, such as emobench=EU.jsonl.")
        sets[name] = sets.get(name, {}) | {"source": absolute(source)}
    if goemotions:
        goemotions = absolute(goemotions)
    settings = {"encoder": encoder, "arms": arms, "goemotions": goemotions, "outside": sets}
    steps = {"epochs": epochs, "learning_rate": learning_rate, "batch_size": batch_size, "seed": seed, "seeds": seeds}
    project = Project.open_or_default(folder, train=settings | steps)
    out = out or project.folder / "models"
    result = transfer.train(file, project, out)
    if html:
        from chiaroscuro.evaluation.report.page import write_page

        verdict = f"{result.settings.encoder}, trained for {plural(result.settings.epochs, 'epoch')} in each arm."
        write_page(html, f"Transfer from {file.resolve().name}", verdict, sections(result))
    if json:
        emit(result)
        return
    for section in sections(result):
        print_section(section)
    say()
    for name, test_set in result.sets.items():
        if test_set.left_out:
            say(f"Left out of {name}: {listing(test_set.left_out).replace('_', ' ')}.")
    say(f"The checkpoints and {transfer.RESULTS} are in {out}.")
