"""The `dynaeval` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from dynaeval.cli import games, playing, reading, setup, viewing
from dynaeval.cli.output import say
from dynaeval.errors import InputError, Outage, Paused
from dynaeval.version import __version__

app = typer.Typer(
    help="Evaluate language models by letting them interact, and learn how sure the result is.",
    epilog="Exit codes: 0 done, 1 a condition or check failed, 2 bad input, 3 paused, 130 interrupted.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    *(playing.run, reading.report, reading.export, viewing.view, playing.rescore, playing.fork),
    *(games.games, games.new, games.check, playing.play, playing.demo, setup.doctor, setup.schema),
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"dynaeval {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # By default the collector keeps visiting the objects of calls in flight, for a fifth of a run's CPU.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Exports are UTF-8 in every locale.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        try:
            app(prog_name="dynaeval")
        finally:
            sys.stdout.flush()
    except InputError as error:
        say(f"Error: {error}")
        sys.exit(2)
    except (Paused, Outage) as error:
        say(f"Paused: {error}\nNothing is lost. The same command resumes.")
        sys.exit(3)
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
