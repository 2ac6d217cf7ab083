from typing import Any

import click

from facevalue.cli import face_table, options


@click.command(short_help="Rate each face in some photos on perceived traits.")
@options.photos
@click.option("-o", "--output", metavar="FILE", help="The table to write: .csv, .tsv or .parquet.")
@click.option("--traits", metavar="A,B|all", help="The traits to show.")
@options.model
@click.option("--plot", metavar="FILE", help="Draw each face beside its profile: .png, .pdf, .svg.")
@options.spread
def command(photos: Any, output: str | None, **settings: Any) -> None:
    """Predict how people would rate each face in PHOTOS, any mix of files and folders.

    Ratings run from 0 to 100, and the three factors are in SD. Ten traits that guess at ethnicity,
    sexuality, religion or politics appear only when named, or with --traits all.
    """
    from facevalue.rating.rate import stream_ratings

    with stream_ratings(photos, face_table.resume_path(output), **settings) as stream:
        model = stream.model
        face_table.show(
            stream.rows,
            stream.columns,
            output,
            labels={"perceived": model.traits, "± error": model.format(model.error)},
            cells=lambda row: model.format(row[trait] for trait in model.traits),
        )
    options.report_counts(stream.counts, "Rated", output)
