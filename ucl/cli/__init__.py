"""The `ucl` command. Libraries are imported inside the commands, so that the dashboard and --help start at once."""

import io
import os
import sys
from pathlib import Path
from typing import Any

import click

from ucl._formats.files import remedy_for
from ucl.cli import data_commands, experiment_commands, lesson_commands
from ucl.cli.options import encoder_option
from ucl.dashboard.launch import serve


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # A pipe on Windows, or an ASCII locale, can't show Greek letters or every class name.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **options)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except ValueError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(f"{error}. {remedy_for(error)}") from error


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="The address to listen on; 0.0.0.0 lets a class in.")
@click.option("--port", type=click.IntRange(1, 65535), help="[default: the first free one from 8501]")
@click.option("--no-browser", is_flag=True, help="Don't open a browser.")
@click.option(
    "-m",
    "--module",
    "modules",
    multiple=True,
    metavar="MODULE[:NAME]",
    help="Add your module's or .py file's estimators, rules and stages to the pages. Repeatable.",
)
@lesson_commands.lessons_option
@encoder_option
@click.version_option(package_name="ucl-explorer")
@click.pass_context
def main(
    context: click.Context,
    host: str,
    port: int | None,
    no_browser: bool,
    modules: tuple[str, ...],
    lesson_folders: tuple[Path, ...],
    encoder: str | None,
) -> None:
    """Explore partial-label learning with UCL. Without a command, start the dashboard."""
    if context.invoked_subcommand is None:
        if modules:
            _offer_user_code(modules)
        if encoder:
            _offer_encoder(encoder)
        for problem in lesson_commands.add_lessons(lesson_folders) if lesson_folders else ():
            click.echo(problem, err=True)
        serve(host, port, opens_browser=not no_browser)
    elif modules or encoder:
        flag = "-m" if modules else "--encoder"
        raise click.UsageError(
            f"Before a command, {flag} is for the dashboard. Put it after, as in: ucl evaluate zoo {flag} …"
        )


def _offer_encoder(name: str) -> None:
    from ucl import encoders

    encoders.require_extra()
    for encoder in encoders.encoders_named(name):
        click.echo(f"Uploaded {encoder.kind} get their features from {encoder.name}.")
    os.environ[encoders.VARIABLE] = name


def _offer_user_code(modules: tuple[str, ...]) -> None:
    from ucl.dashboard.state import started_with
    from ucl.plugins import load_user_code

    code = load_user_code(modules)
    started_with.offer(code)
    click.echo(f"Your estimators: {', '.join(method.name for method in code.methods) or 'none'}")
    click.echo(f"Your partition rules: {', '.join(strategy.name for strategy in code.strategies) or 'none'}")
    if code.parts:
        click.echo(f"Your stages and makers of candidates: {', '.join(part.name for part in code.parts)}")


for command in (*data_commands.COMMANDS, *experiment_commands.COMMANDS, lesson_commands.write_course):
    main.add_command(command)
