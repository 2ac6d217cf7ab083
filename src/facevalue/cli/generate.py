"""`facevalue generate`"""

from typing import Any

import click

from facevalue.cli import edit_options, options

Range = tuple[float | None, float | None]


def _ranges(
    ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, Range]:
    ranges: dict[str, Range] = {}
    for text in texts:
        trait, _, ends = text.replace("−", "-").rpartition("=")
        try:
            low, high = (float(end) if end.strip() else None for end in ends.split(":"))
        except ValueError:
            trait = ""
        if not trait:
            raise click.BadParameter(f"'{text}' is not like age=20:35, age=50: or gender=:30")
        if trait in ranges:
            raise click.BadParameter(f"{trait} has two ranges; give it one")
        ranges[trait] = (low, high)
    return ranges


@click.command("generate")
@click.option("-n", required=True, type=int, metavar="N", help="How many people to make.")
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write into.")
@edit_options.moves
@click.option(
    "--where",
    multiple=True,
    metavar="TRAIT=LOW:HIGH",
    callback=_ranges,
    help="Keep a trait within this range of the rating scale. Either end may be left out.",
)
@click.option("--seed", default=0, metavar="S", help="Another seed gives other people.")
@edit_options.mask
@click.option(
    "--screen/--no-screen",
    default=True,
    help="With --no-screen, keep every face that is drawn, children and artefacts too.",
)
@options.model
@edit_options.checkpoint
@click.option("--psi", type=float, help="The generator's truncation.  [default: 0.75]")
@click.option(
    "--noise",
    type=click.Choice(["const", "none", "random"]),
    help="The generator's noise.  [default: const]",
)
@options.spread
def command(n: int, output: str, **settings: Any) -> None:
    """Make new faces, at chosen levels of perceived traits.

    A shift counts from the mean of the rated faces. Each person is made at every level, and the
    folder gets PNGs and manifest.csv. The faces are adults unless you ask for an age.

    \b
    facevalue generate -n 200 -o faces/ --where age=20:35 --seed 7
    facevalue generate -n 20 -o stimuli/ --shift dominant=-1,0,1
    """
    from facevalue.generation.generate import generate

    rows = generate(n, output, **settings).rows
    if any(column.endswith("_asked") for column in rows[0]):
        click.echo(f"Held: {rows[0]['held'].replace(',', ', ') or 'no trait'}")
    limited = sum(row["limited"] for row in rows)
    count = f"{len(rows)} picture{'s' * (len(rows) > 1)}"
    click.echo(f"Wrote {count}{f', {limited} of them limited,' if limited else ''} to {output}")
