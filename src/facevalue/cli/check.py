"""`facevalue check`"""

from typing import Any

import click

from facevalue.cli import options
from facevalue.cli.inversion_options import inversion


@click.command("check")
@click.argument("photo", required=False, type=click.Path(readable=False))
@click.option("--checkpoint", required=True, metavar="FILE|ffhq", help="The generator to check.")
@click.option(
    "-o", "--output", default="check.png", show_default=True, help="The contact sheet to write."
)
@options.face
@inversion
def command(checkpoint: str, output: str, **settings: Any) -> None:
    """Check a StyleGAN2 generator from end to end.

    Its samples must show faces, trait directions must move their ratings, and its images must
    invert. A PHOTO is inverted and edited too. At 1024 px, the first run takes about half an hour
    on a laptop's CPU.
    """
    from facevalue.latents.checkup import check

    checkup = check(checkpoint, output, **settings)
    click.echo(checkup.network)
    for finding in checkup.findings:
        verdict = {True: "ok", False: "FAILED", None: ""}[finding.passed]
        click.echo(f"{verdict:7}{finding.name}: {finding.text}")
    click.echo(f"Wrote {output}")
    if failures := sum(finding.passed is False for finding in checkup.findings):
        click.echo(f"{failures} of {len(checkup.findings)} checks failed", err=True)
