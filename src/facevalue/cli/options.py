"""The arguments and options, and the bits of printing, that several commands share."""

import functools
import io
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TextIO

import click

Command = Callable[..., Any]

model = click.option(
    "--model",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A trait model that `facevalue fit` made.",
)

face = click.option(
    "--face",
    type=click.IntRange(min=1),
    metavar="N",
    help="Which face to take when there are several, counted from the left.",
)


def photos(command: Command) -> Command:
    """PHOTOS and --list, which reach the command together as `photos`."""

    @click.argument("photos", nargs=-1, type=click.Path(readable=False))
    @click.option("--list", "listed", metavar="FILE", help="A text file with one photo a line.")
    @functools.wraps(command)
    def with_photos(photos: tuple[str, ...], listed: str | None, **options: Any) -> Any:
        from facevalue.photos.collect import PhotoList

        if not photos and not listed:
            raise click.UsageError("name some photos or folders")
        return command(photos=[*photos, *([PhotoList(listed)] if listed else [])], **options)

    return with_photos


def spread(command: Command) -> Command:
    """--workers and --scheduler, for the commands that run as a batch."""
    workers = click.option(
        "--workers",
        type=click.IntRange(min=1),
        metavar="N",
        help="Spread the work over N local Dask workers.",
    )
    scheduler = click.option(
        "--scheduler", metavar="ADDRESS", help="Spread the work over a running Dask cluster."
    )
    return workers(scheduler(command))


def comma_list(text: str) -> list[str]:
    """`a, b` as `["a", "b"]`."""
    return [part.strip() for part in text.split(",") if part.strip()]


def printable(text: str) -> str:
    """A user's text with nothing in it that a terminal would obey."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def csv_stdout() -> TextIO:
    """Standard output as a table's file would be opened, whatever the system's own encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")
    return sys.stdout


def report_counts(counts: Mapping[str, int], verb: str, output: object = None) -> None:
    """Count a table's rows by status on stderr, and exit with 1 if none is `ok`."""
    faces = counts.get("ok", 0)
    failures = [f"{count} {status}" for status, count in counts.items() if status != "ok"]
    if output is not None or failures:
        done = f"{verb} {faces} face{'s' * (faces != 1)}" + (f" into {output}" if output else "")
        click.echo("; ".join([done, *failures]), err=True)
    if not faces:
        raise SystemExit(1)
