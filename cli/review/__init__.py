"""The `review` commands."""

from typer import Typer

from chiaroscuro.cli.review import agreement, export, import_, serve

app = Typer(no_args_is_help=True, help="Have people label the scenes.")
app.command("export")(export.export)
app.command("import")(import_.import_)
app.command("serve")(serve.serve)
app.command("agreement")(agreement.agreement)
