"""The options that `edit` and `generate` share."""

import click

from facevalue.cli.options import Command, comma_list

checkpoint = click.option(
    "--checkpoint",
    metavar="FILE|ffhq",
    help="Draw the faces with this StyleGAN2 generator instead of the morphable model.",
)

mask = click.option("--mask", is_flag=True, help="Hide all but an oval around the face.")

_AMOUNTS = {
    "shift": (
        "TRAIT=SD",
        "Move a trait by so many standard deviations. A list, such as dominant=-1,0,1, makes a "
        "continuum, and two lists make a grid.",
    ),
    "target": ("TRAIT=SCORE", "Move a trait to this level of the rating scale."),
    "gain": ("TRAIT=BETA", "Add this much of a trait's direction, with no search and no limit."),
}


def moves(command: Command) -> Command:
    """--shift, --target, --gain and --hold, as the public functions take them."""
    command = click.option(
        "--hold",
        metavar="A,B|none",
        help="The traits to keep as they are.  [default: age,gender,skin-color]",
    )(command)
    for kind, (metavar, text) in reversed(_AMOUNTS.items()):
        option = click.option(
            f"--{kind}", multiple=True, metavar=metavar, help=text, callback=parse_amounts
        )
        command = option(command)
    return command


def parse_amounts(
    ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, list[float]]:
    """`TRAIT=1,2` options as traits and their amounts."""
    amounts: dict[str, list[float]] = {}
    for text in texts:
        trait, _, listed = text.rpartition("=")
        try:
            numbers = [float(part.replace("−", "-")) for part in comma_list(listed)]
        except ValueError:
            numbers = []
        if not trait or not numbers:
            raise click.BadParameter(f"'{text}' is not like dominant=1 or dominant=-1,0,1")
        if trait in amounts:
            raise click.BadParameter(
                f"{trait} is asked for twice; for a continuum, list its levels"
            )
        amounts[trait] = numbers
    return amounts
