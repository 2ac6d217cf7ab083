"""The options of StyleGAN2's inversion."""

import click

from facevalue.cli.options import Command


def inversion(command: Command) -> Command:
    """--invert-steps and --invert-with."""
    steps = click.option(
        "--invert-steps",
        type=click.IntRange(min=0),
        metavar="N",
        help="Steps of the search for a photo's StyleGAN2 latent.  [default: 200]",
    )
    features = click.option(
        "--invert-with",
        metavar="MODEL",
        help="The hub model whose features that search matches.  [default: microsoft/resnet-50]",
    )
    return steps(features(command))
