"""The `steelviz` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import sys
import warnings

import typer

from steelviz.cli import engines, fitting, lessons, publishing, running, searching, settings, watching
from steelviz.cli.options import BAD_INPUT, UNHEALTHY
from steelviz.console import escape_what_stdout_lacks
from steelviz_replay.errors import SteelvizError
from steelviz_solver.core.errors import UnhealthyError

app = typer.Typer(
    help="The lab for contact-solver settings. Start with `steelviz lab`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
app.command("lab")(lessons.lab)
app.command("list")(lessons.list_lessons)
app.command("warmup")(lessons.warmup)
app.command("run")(running.run)
app.command("doctor")(searching.doctor)
app.command("crosscheck")(searching.crosscheck)
app.command("watch", context_settings=watching.PASSES_ARGUMENTS_ON)(watching.watch)
app.command("sweep")(searching.sweep)
app.command("tune")(searching.tune)
app.command("fit")(fitting.fit)
app.command("check")(lessons.check)
app.command("record")(lessons.record)
app.command("view")(publishing.view)
app.command("export")(publishing.export)
app.command("config-schema")(settings.config_schema)
app.command("translate")(engines.translate)
app.command("engines")(engines.engines)
app.command("site")(publishing.site)


def main() -> None:
    atexit.register(gc.freeze)  # Or Python spends seconds collecting Newton's objects, also after Ctrl-C.
    escape_what_stdout_lacks()
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(f"Warning: {message}", file=sys.stderr)
        try:
            app(prog_name="steelviz")
        except (SteelvizError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(UNHEALTHY if isinstance(error, UnhealthyError) else BAD_INPUT)
        except MemoryError:
            print("Error: This needs more memory than there is. Use a smaller file or a shorter run.", file=sys.stderr)
            sys.exit(BAD_INPUT)
