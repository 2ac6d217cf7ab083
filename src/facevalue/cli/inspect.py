"""`facevalue inspect`"""

import dataclasses
import json

import click

from facevalue.cli.options import printable


@click.command("inspect")
@click.argument("image")
@click.option("--json", "as_json", is_flag=True, help="Print the record as JSON.")
def command(image: str, as_json: bool) -> None:
    """Show how an image was made, from its metadata."""
    from facevalue.photos.provenance import DESCRIPTIONS, inspect

    found = inspect(image)
    if as_json:
        click.echo(json.dumps(dataclasses.asdict(found), indent=2))
        return
    fields = {"digital source type": found.source_type, "software": found.software}
    if made := found.provenance:
        click.echo(DESCRIPTIONS[made.kind])
        fields |= {"command": made.command, **made.recipe}
    else:
        click.echo("No record of facevalue. That proves nothing: many programs strip metadata.")
    for name, value in fields.items():
        if value not in (None, [], {}):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            click.echo(printable(f"{name}: {text}"))
