"""`facevalue measure`"""

from collections import Counter
from typing import Any

import click

from facevalue.cli import face_table, options


@click.command("measure", short_help="Measure Vernon et al.'s 65 attributes of each face.")
@options.photos
@click.option("-o", "--output", metavar="FILE", help="The table to write: .csv, .tsv or .parquet.")
@click.option("--normalised", "--normalized", is_flag=True, help="Scale each from −1 to 1.")
@options.spread
def command(photos: Any, output: str | None, **settings: Any) -> None:
    """Measure the shape, colours, glasses and facial hair of each face in PHOTOS.

    Lengths are in head sizes. A .tem beside a photo gives its points.
    """
    from facevalue.attributes.measure import COLUMNS, measuring
    from facevalue.attributes.names import ATTRIBUTES, NAMES

    counts: Counter[str] = Counter()
    names = [f"{column[:2]} {name}" for column, name in zip(ATTRIBUTES, NAMES, strict=True)]
    with measuring(photos, face_table.resume_path(output), counts, **settings) as rows:
        face_table.show(
            rows,
            COLUMNS,
            output,
            labels={"attribute": names},
            cells=lambda row: [f"{row[column]:z.3f}" for column in ATTRIBUTES],
        )
    options.report_counts(counts, "Measured", output)
