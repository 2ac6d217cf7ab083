"""facevalue fit"""

from typing import Any

import click

from facevalue.cli import options
from facevalue.cli.ratings import FILE, print_table, reading


@click.command("fit")
@options.photos
@click.option(
    "--ratings",
    required=True,
    multiple=True,
    type=click.Path(),
    metavar="RATINGS",
    help="A file or folder, in any layout that `facevalue ratings` reads. Can be repeated.",
)
@click.option("-o", "--output", type=FILE, help="The model, for --model in other commands.")
@click.option(
    "--folds",
    type=FILE,
    help="A table of stimulus and fold; or of stimulus and person, to keep each in one fold.",
)
@click.option("--scores", type=FILE, help="The printed table, unrounded.")
@click.option("--predictions", type=FILE, help="Each face as predicted from the other folds.")
@click.option("--report", type=FILE, help="An HTML report, with its figures in a folder beside it.")
@click.option("--lean/--no-lean", default=True, help="With few faces, draw on the shipped traits.")
@click.option("--latents", type=FILE, metavar="W.npy", help="Each photo's StyleGAN2 W, in order.")
@click.option("--checkpoint", metavar="FILE|ffhq", help="Fit in this StyleGAN2's W too.")
@reading
@options.spread
def command(**given: Any) -> None:
    """Learn perceived traits from photos and people's ratings of them.

    Prints how well each trait is predicted for unseen faces, and whether more faces or more raters
    would help. The model works in rate, edit and generate.
    """
    from facevalue.fitting.fit import fit

    scores = fit(**given).scores
    headers = {"faces": "faces", "r2": "R²", "r2_plain": "without leaning"}
    headers |= {"reliability": "split-half r²", "ceiling": "ceiling", "advice": "would help"}
    if scores["r2"].equals(scores["r2_plain"]):
        del headers["r2_plain"]
    print_table(scores, headers)
    if len(scores) > 1:
        click.echo(f"Mean R² on held-out faces: {scores['r2'].mean():.3f}")
    if given["output"] is None:
        click.echo("The model was not saved; name a file with -o.", err=True)
