"""The command line. Each command parses, calls one public function and prints.

A module here holds one command, named `command`, and imports nothing heavy at its top, so that
`--help` is instant.
"""

import importlib
import importlib.util
import logging
from typing import Any

import click

from facevalue.errors import FacevalueError, UsageError

COMMANDS = (
    *("rate", "explain", "pick", "edit", "generate", "average", "morph", "align", "inspect"),
    *("study", "ratings", "fit", "delineate", "measure", "cartoon", "reproduce", "app"),
    *("latents", "check"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS or not importlib.util.find_spec(f"{__name__}.{cmd_name}"):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        """Turn what the user can put right into a message and an exit status."""
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader, such as `head`, has had enough
        except (FacevalueError, OSError) as error:
            raise click.ClickException(str(error)) from error


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="facevalue")
def main() -> None:
    """Predict, explain and change the first impression that a face makes.

    Every rating is a perceived trait: what people tend to read into a face, stereotypes included.
    None is a fact about the person.
    """
    logger = logging.getLogger("facevalue")
    logger.handlers = [_Stderr()]
    logger.setLevel(logging.INFO)
