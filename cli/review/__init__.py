"""The `review` commands."""

from typer import Typer

from chiaroscuro.cli.review import agreement, export, import_, serve, status, void, workers

app = Typer(no_args_is_help=True, help="Have people label the scenes.")
app.command("export")(export.export)
app.command("import")(import_.import_)
app.command("serve")(serve.serve)
app.command("links")(serve.links)
app.command("status")(status.status)
app.command("void")(void.void)
app.command("workers")(workers.workers)
app.command("agreement")(agreement.agreement)
