"""facevalue ratings"""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from facevalue.cli.options import Command
from facevalue.judgments.reading import LAYOUTS

if TYPE_CHECKING:
    import pandas as pd

FILE = click.Path(dir_okay=False, path_type=Path)


def reading(command: Command) -> Command:
    """The options for reading ratings, which `fit` takes too."""
    options = [
        click.option(
            "--raters",
            multiple=True,
            metavar="COLUMN=VALUE",
            help="Keep only these rows, such as sex=female or age=18:30. Can be repeated.",
        ),
        click.option(
            "--keep-all", is_flag=True, help="Keep raters whose test–retest r is below 0."
        ),
        click.option("--trait", metavar="NAME", help="The trait's name, if the file has only one."),
        click.option(
            "--stimuli",
            type=FILE,
            help="A table from the file's labels, such as rows of a Qualtrics loop, to stimuli.",
        ),
        click.option("--layout", type=click.Choice(LAYOUTS), help="If it cannot be told."),
        *(
            click.option(f"--{role}-column", metavar="NAME", help="If it cannot be told.")
            for role in ("stimulus", "rating", "trait", "rater", "repeat")
        ),
        click.option("--missing", multiple=True, metavar="CODE", help="A code for no answer."),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook that has several."),
        click.option("--encoding", metavar="NAME", help="The text's encoding, if not UTF-8."),
        click.option("--seed", type=click.IntRange(min=0), default=0, help="For random splits."),
    ]
    return functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def print_table(table: "pd.DataFrame", headers: dict[str, str]) -> None:
    """The columns that hold anything, aligned, under these headers."""
    from rich.cells import cell_len

    table = table[list(headers)].dropna(axis=1, how="all")
    lines = [["perceived", *(headers[column] for column in table.columns)]]
    for trait, *values in table.itertuples():
        lines.append([str(trait), *map(_cell, table.columns, values)])
    first, *widths = (max(map(cell_len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        numbers = "  ".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        click.echo(f"{name}{' ' * (first - cell_len(name))}  {numbers}")


def _cell(column: str, value: Any) -> str:
    import pandas as pd

    if pd.isna(value):
        return "-"
    if isinstance(value, float):
        return format(value, {"ratings_per_face": "g", "alpha": "z.4f"}.get(column, "z.3f"))
    return str(value)


@click.command("ratings")
@click.argument("sources", metavar="RATINGS", nargs=-1, required=True, type=click.Path())
@click.option("-o", "--output", type=FILE, help="The face means: a row per stimulus.")
@click.option("--long", type=FILE, help="The single ratings that count, for mixed models.")
@click.option("--reliability", type=FILE, help="The printed table, unrounded.")
@click.option("--retest", type=FILE, help="Each rater's test–retest correlation.")
@click.option("--report", type=FILE, help="An HTML report, with its figures in a folder beside it.")
@reading
def command(sources: tuple[str, ...], **options: Any) -> None:
    """Check people's ratings of faces, and average them.

    RATINGS is a CSV, TSV, XLSX or zip, or a folder of them: long, wide or means, or an export of
    jsPsych, Qualtrics, Gorilla or PsychoPy.
    """
    from facevalue.fitting.ratings import ratings

    headers = {
        "faces": "faces",
        "ratings_per_face": "ratings/face",
        "raters": "raters",
        "excluded": "excluded",
        "retest": "retest r",
        "alpha": "alpha",
        "reliability": "split-half r²",
        "ceiling": "ceiling",
    }
    print_table(ratings(sources, **options).traits, headers)
