"""`facevalue study`: collect ratings in the browser."""

import math
from pathlib import Path
from typing import Any

import click

import facevalue
from facevalue.cli.options import comma_list

_folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("study", cls=_InOrder)
def command() -> None:
    """Collect ratings of faces in the browser, as the two papers did."""


@command.command()
@_folder
@click.argument("more_photos", metavar="", nargs=-1)  # what a shell makes of --photos *.jpg
@click.option("--photos", multiple=True, required=True, metavar="PHOTOS", help="The faces to rate.")
@click.option("--traits", metavar="A,B", help="What to rate them on. Any trait will do.")
@click.option(
    "--preset",
    type=click.Choice(["peterson", "vernon"]),
    default="peterson",
    help="A slider and one trait a person (the default), or 1 to 7 and one factor's traits.",
)
@click.option(
    "--raters",
    type=click.IntRange(min=1),
    metavar="N",
    help="Raters for each face and trait.  [default: 30; vernon: 10]",
)
@click.option("--practice", multiple=True, metavar="PHOTOS", help="Faces for practice trials.")
@click.option(
    "--exposure",
    type=click.IntRange(min=0),
    default=0,
    metavar="MS",
    help="Show each face only this long.",
)
@click.option("--counterbalance", is_flag=True, help="Show a person one level of each identity.")
@click.option("--prolific", metavar="CODE", help="Recruit on Prolific, with this completion code.")
def new(
    folder: Path,
    photos: tuple[str, ...],
    more_photos: tuple[str, ...],
    practice: tuple[str, ...],
    **options: Any,
) -> None:
    """Write a study folder, with a config and texts to edit."""
    if more_photos and practice:
        raise click.UsageError("with --practice, name one file or folder after each option")
    facevalue.new_study(folder, [*photos, *more_photos], practice=practice or None, **options)
    status = facevalue.study_status(folder)
    click.echo(
        f"Wrote {folder}: {status.faces:,} faces, {status.raters} raters each. "
        f"It needs {status.needed:,} participants.\n"
        f"Edit study.toml and consent.md there, then try it: "
        f"facevalue study serve {folder} --preview"
    )


@command.command()
@_folder
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in."
)
@click.option("--preview", is_flag=True, help="Try the study out, and store nothing.")
def serve(folder: Path, **options: Any) -> None:
    """Run the study until Ctrl+C."""
    facevalue.serve_study(folder, **options)


@command.command()
@_folder
def status(folder: Path) -> None:
    """Show coverage and reliability so far."""
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    found = facevalue.study_status(folder)
    table = Table("perceived trait", box=SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for title in ("faces\ncovered", "fewest\nraters", "people\nkept", "still\nneeded"):
        table.add_column(title, justify="right")
    for title in ("test–\nretest", "α", "split-\nhalf"):
        table.add_column(title, justify="right")
    for trait, covered, fewest, kept, needed, *agreement in found.traits.itertuples(index=False):
        counts = (f"{covered}/{found.faces}", f"{fewest}/{found.raters}", str(kept), str(needed))
        figures = ("–" if math.isnan(value) else f"{value:.2f}" for value in agreement)
        table.add_row(Text(trait), *counts, *figures)
    Console().print(table)
    people = "{kept} kept, {excluded} excluded, {rating} rating now, {dropped} dropped out"
    click.echo(f"Participants: {people.format(**found.participants)}.")
    click.echo("The study is full." if found.full else f"It needs {found.needed:,} more to finish.")


@command.command()
@_folder
@click.option("-o", "--output", required=True, metavar="FILE", help="The table of ratings.")
@click.option("--report", metavar="FILE", help="Also write a report, as HTML.")
@click.option("--unfinished", is_flag=True, help="Include people who did not rate all their faces.")
@click.option("--answers", default="", metavar="A,B", help="Survey answers to add to the ratings.")
def export(folder: Path, output: str, answers: str, **options: Any) -> None:
    """Write the ratings, and the participants apart from them."""
    from facevalue.study.export import participants_path

    found = facevalue.export_study(folder, output, answers=comma_list(answers), **options)
    click.echo(
        f"Wrote {len(found.ratings):,} ratings by {found.ratings['rater'].nunique():,} people to "
        f"{output}.\nIds and survey answers are in {participants_path(output)}: keep it private."
    )
    for row in found.levels.itertuples():
        click.echo(
            f"1 SD of {row.asked} moved perceived {row.rated} by {row.slope:+.2f} points "
            f"(95% interval {row.low:+.2f} to {row.high:+.2f})."
        )
