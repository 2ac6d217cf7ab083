"""facevalue reproduce"""

from pathlib import Path

import click


@click.command("reproduce")
@click.argument("paper", type=click.Choice(["peterson", "vernon"], case_sensitive=False))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for report.html and results.json.",
)
@click.option(
    "--latents",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="W.npy",
    help="For peterson: the faces' StyleGAN2 W.  [default: omi/w_latents.npy, if it is there]",
)
def command(paper: str, output: Path, latents: Path | None) -> None:
    """Run a paper's analyses, and set its figures beside ours.

    Both use the One Million Impressions data, which is downloaded when first needed unless
    FACEVALUE_DATA names a folder that holds omi/.
    """
    from facevalue.fitting.reproduce import reproduce

    reproduce(paper, output, latents=latents)
    click.echo(f"Wrote {output / 'report.html'} and {output / 'results.json'}", err=True)
