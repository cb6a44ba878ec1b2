"""The `probe` commands."""

import typer

from chiaroscuro.cli.options import with_model_options
from chiaroscuro.cli.probe import appraisal, overlap, reasoning, retrieval, variants

app = typer.Typer(no_args_is_help=True, help="Test whether a model understands the scenes or only matches labels.")
for command in (appraisal.appraisal, reasoning.reasoning, variants.variants, overlap.overlap, retrieval.retrieval):
    app.command()(with_model_options(command))
