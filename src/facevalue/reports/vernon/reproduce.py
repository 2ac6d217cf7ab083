"""The analyses, in the paper's order."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from facevalue import omi, threads
from facevalue.attributes.cascade import load_cascade
from facevalue.attributes.drawing.look import Look, look_of
from facevalue.attributes.drawing.portrait import painted
from facevalue.attributes.fit import evaluate
from facevalue.attributes.measure import measure
from facevalue.attributes.model import AttributeModel
from facevalue.attributes.names import ATTRIBUTES
from facevalue.files import atomic
from facevalue.photos.find import choose_face
from facevalue.photos.provenance import Provenance
from facevalue.photos.read import read_photo
from facevalue.photos.write import save_image
from facevalue.progress import progress_bar
from facevalue.reports.page import Tile, write_page
from facevalue.reports.vernon import paper
from facevalue.reports.vernon.findings import Findings, results
from facevalue.reports.vernon.sections import sections
from facevalue.reports.vernon.validation import design, practice_design, validation
from facevalue.stats.network import cross_validate
from facevalue.tables import write_table
from facevalue.traits.factors import adults, three_factors
from facevalue.traits.features import face_features
from facevalue.traits.model import load_model
from facevalue.traits.names import FACTORS

_WHITE = 50  # the rating above which a face counts as of Caucasian appearance, as theirs were
_FIGURE_3 = np.linspace(-1, 1, 7)
_STIMULUS_SIZE, _TILE_SIZE = 600, 280


def reproduce_vernon(
    output: Path,
    *,
    measured: pd.DataFrame | None = None,
    repeats: int = 100,
    most_hidden: int = 20,
    network_repeats: int = 2,
) -> dict[str, Any]:
    """Write `report.html`, `results.json` and the validation study's `cartoons/` into a folder.

    `measured` holds the attributes of the adult faces, indexed by stimulus, if they are at hand.
    """
    means = adults(omi.means())
    factors = three_factors(means)
    measured = _measure(means.index) if measured is None else measured
    means, attributes = means.loc[measured.index], measured[list(ATTRIBUTES)].to_numpy()
    scores, white = factors.scores(means), (means["white"] > _WHITE).to_numpy()
    with threadpool_limits(1):  # the matrices are small, so whole fits share the cores better
        linear = evaluate(attributes, scores, repeats=repeats)
        linear_white = evaluate(attributes[white], scores[white], repeats=repeats)
        scaled = linear.model.ranges.scale(attributes)
        networks = _networks(scaled, scores, most_hidden, network_repeats)

    artist = _Artist(linear.model, scores)
    stimuli = artist.write(design(), output / "cartoons")
    artist.write(practice_design(), output / "cartoons" / "practice")
    findings = Findings(
        *(factors, scores, linear, linear_white, networks),
        validation=validation(_predicted_ratings(stimuli), people=[]),
        repeats=repeats,
        network_repeats=network_repeats,
    )
    write_page(
        output / "report.html",
        "Vernon et al., reproduced",
        sections(findings, artist.figure_3(), stimuli),
        intro=f"The paper's analyses on the {len(scores)} adult faces of One Million Impressions, "
        "with no point placed by hand. The authors' own photos and ratings are not public, so "
        "this tests the method on other faces, raters and traits.",
        credit=paper.CREDIT,
    )
    found = results(findings)
    with atomic(output / "results.json") as draft:
        draft.write_text(json.dumps(found, indent=1), encoding="utf-8")
    return found


def _measure(stimuli: pd.Index) -> pd.DataFrame:
    """Each image's largest face; a few have a part of another at the edge."""
    table = measure(omi.images(stimuli)).query("status == 'ok'")
    table.index = pd.Index([int(Path(file).stem) for file in table["file"]], name="stimulus")
    table = table.sort_values("head_size")
    return table[~table.index.duplicated(keep="last")].sort_index()


def _networks(scaled: np.ndarray, scores: pd.DataFrame, most: int, repeats: int) -> pd.DataFrame:
    """Cross-validated r, a row per number of hidden units."""

    def test(hidden: int) -> np.ndarray:
        return cross_validate(scaled, scores.to_numpy(), hidden=hidden, repeats=repeats).r.mean(0)

    sizes = range(1, most + 1)
    with ThreadPoolExecutor(threads.count()) as pool:
        rows = list(progress_bar(pool.map(test, sizes), label="Training", total=most, unit="net"))
    return pd.DataFrame(rows, pd.Index(sizes, name="hidden"), scores.columns)


def _predicted_ratings(stimuli: dict[str, np.ndarray]) -> pd.DataFrame:
    model, photos = load_model(), map(read_photo, stimuli.values())
    features = np.array([face_features(photo.pixels, choose_face(photo)) for photo in photos])
    return pd.DataFrame(model.predict(features), list(stimuli), model.traits)


class _Artist:
    """Draws factor levels from −1 to 1 as the paper does: from the 65 attributes alone."""

    def __init__(self, model: AttributeModel, scores: pd.DataFrame) -> None:
        self._model, self._low, self._high = model, scores.min(), scores.max()

    def figure_3(self) -> list[tuple[str, list[Tile]]]:
        def tile(factor: str, level: float) -> Tile:
            look = self._look(pd.Series({name: level * (name == factor) for name in FACTORS}))
            label = f"{level:+z.2f}, tilt {look.tilt:z.1f}°".replace("-", "−")
            return Tile(painted(replace(look, tilt=0), _TILE_SIZE), label)

        return [(factor, [tile(factor, level) for level in _FIGURE_3]) for factor in FACTORS]

    def write(self, levels: pd.DataFrame, folder: Path) -> dict[str, np.ndarray]:
        """The cartoons and their manifest. Gives each one's pixels by its name."""
        drawn = {}
        for name, row in levels.iterrows():
            drawn[str(name)] = pixels = painted(self._look(row), _STIMULUS_SIZE)
            provenance = Provenance("drawn", "reproduce", {"levels": row.to_dict()})
            save_image(pixels, folder / str(name), provenance)
        asked = self._in_sd(levels).round(3).add_suffix("_asked")
        write_table(asked.join(levels.add_suffix("_level")).reset_index(), folder / "manifest.csv")
        return drawn

    def _in_sd(self, levels: Any) -> Any:
        return self._low + (levels + 1) / 2 * (self._high - self._low)

    def _look(self, levels: pd.Series) -> Look:
        attributes = self._model.average + self._model.change(self._in_sd(levels).to_dict())
        # Hair is no attribute, so it must tell the raters nothing.
        return look_of(attributes, load_cascade().decode(self._model.average).hair)
