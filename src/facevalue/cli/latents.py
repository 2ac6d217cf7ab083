"""`facevalue latents`"""

import sys
from typing import Any

import click

from facevalue.cli import options
from facevalue.cli.inversion_options import inversion

_traits = click.option("--traits", metavar="A,B|all", help="The traits to give.")
_folder = click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write.")


def _checkpoint(*, required: bool) -> options.Command:
    text = "A StyleGAN2 generator."
    return click.option("--checkpoint", required=required, metavar="FILE|ffhq", help=text)


def _numbers(ctx: click.Context, option: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in options.comma_list(text)]
    except ValueError:
        raise click.BadParameter(f"'{text}' is not like -3,0,3") from None


@click.group("latents")
def command() -> None:
    """Work with StyleGAN2's latents and directions as .npy files."""


@command.command()
@options.photos
@click.option("-o", "--output", required=True, metavar="W.npy", help="A row for each photo.")
@_checkpoint(required=True)
@options.face
@click.option("--aligned", is_flag=True, help="Take square images as they are.")
@inversion
def invert(photos: list[Any], output: str, **settings: Any) -> None:
    """Find the latent in W+ that draws each photo's face."""
    from facevalue.latents import images

    latents = images.invert(photos, output, **settings)
    click.echo(f"Wrote {output}, of shape {list(latents.shape)}")


@command.command()
@click.argument("latents", metavar="W.npy")
@_folder
@_checkpoint(required=True)
@click.option("--direction", metavar="D.npy", help="A direction to move each latent along.")
@click.option("--gains", metavar="A,B,...", callback=_numbers, help="How far, such as -3,0,3.")
@click.option("--noise", metavar="const|none|random", help="[default: const, the stored noise]")
def render(latents: str, output: str, **settings: Any) -> None:
    """Draw latents in W or W+."""
    from facevalue.latents.images import render_latents

    click.echo(f"Wrote {len(render_latents(latents, output, **settings).manifest)} to {output}")


@command.command()
@click.argument("latents", metavar="W.npy")
@click.option("-o", "--output", metavar="FILE", help="A .csv, .tsv or .parquet file to write.")
@_traits
@options.model
def rate(latents: str, output: str | None, **settings: Any) -> None:
    """Predict the perceived traits of latents, without drawing them.

    The shipped model knows only the W of NVIDIA's FFHQ config-f.
    """
    from facevalue.latents.predict import rate_latents
    from facevalue.tables import write_csv

    table = rate_latents(latents, output, **settings)
    if output is None:
        write_csv(table.to_dict("records"), dict.fromkeys(table, float), sys.stdout)  # type: ignore[arg-type]


@command.command()
@_folder
@_traits
@options.model
@_checkpoint(required=False)
def directions(output: str, **settings: Any) -> None:
    """Write each trait's direction as a unit vector, as InterFaceGAN does.

    Without --checkpoint they are the model's own; the shipped ones are for FFHQ config-f.
    """
    from facevalue.latents.predict import latent_directions

    click.echo(f"Wrote {len(latent_directions(output, **settings))} directions to {output}")
