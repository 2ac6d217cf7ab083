"""`facevalue edit`"""

from typing import Any

import click

from facevalue.cli import edit_options, inversion_options, options


@click.command("edit")
@options.photos
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="OUT",
    help="An image for one result, a .gif or .mp4 for an animation, or a folder.",
)
@edit_options.moves
@options.face
@click.option("--align", is_flag=True, help="Cut out the head, upright and 1024 px square.")
@edit_options.mask
@options.model
@edit_options.checkpoint
@inversion_options.inversion
@options.spread
def command(photos: list[Any], output: str, **settings: Any) -> None:
    """Change the impression that a face makes.

    Each edit is adjusted until the predicted change is the one asked for, or the face would stop
    being believable. A folder gets PNGs and manifest.csv.

    \b
    facevalue edit me.jpg -o warmer.jpg --shift trustworthy=1
    facevalue edit photos/ -o stimuli/ --shift dominant=-1,0,1 --align
    """
    from facevalue.editing.edit import edit

    rows = edit(photos, output, **settings).rows
    first = rows[0]
    if len(rows) == 1:
        for column in (name for name in first if name.endswith("_reached")):
            trait = column.removesuffix("_reached")
            score = first.get(f"{trait}_score", first[trait])
            click.echo(f"Perceived {trait}: {first[column]:+.2f} SD, now {score:.1f}")
    click.echo(f"Held: {first['held'].replace(',', ', ') or 'no trait'}")
    limited = sum(row["limited"] for row in rows)
    count = f"{len(rows)} levels" + (f", {limited} of them limited," if limited else "")
    click.echo(f"Wrote {output}" if len(rows) == 1 else f"Wrote {count} to {output}")
