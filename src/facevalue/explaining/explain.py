"""`explain`: which features of one face push each impression up or down."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from facevalue.errors import UsageError
from facevalue.explaining.cues import can_explain, fit_cues
from facevalue.explaining.pictures import PANEL, draw_explanation, draw_marked
from facevalue.explaining.reasons import Impression, Seen, see, strongest
from facevalue.files import StrPath, refuse_overwrite
from facevalue.photos.collect import PhotoLike, one_source
from facevalue.photos.find import choose_face
from facevalue.photos.provenance import Provenance
from facevalue.photos.read import read_photo
from facevalue.photos.write import IMAGE_SUFFIXES, as_image, check_suffix, save_image
from facevalue.tables import to_frame, write_table
from facevalue.traits.model import ModelLike, TraitModel, load_model
from facevalue.traits.names import FACTORS, shown_traits

if TYPE_CHECKING:
    import pandas as pd

TABLE_SUFFIXES = (".csv", ".tsv")
_REASONS = 5
_COLUMNS = {"trait": str, "cue": str, "reason": str, "level": float, "push": float}
_COLUMNS |= {"attributes": str}


@dataclass(frozen=True, eq=False)
class Explanation:
    name: str
    impressions: tuple[Impression, ...]
    seen: Seen

    @property
    def notes(self) -> str:
        """What makes the photo hard to judge, if anything."""
        return self.seen.notes

    @property
    def text(self) -> str:
        return "\n".join(impression.text for impression in self.impressions)

    @property
    def table(self) -> "pd.DataFrame":
        """A row per trait and reason. `level` is the cue's and `push` the trait's, both in SD."""
        rows = (
            {"trait": impression.trait, "cue": reason.cue.name, "reason": reason.words}
            | {"level": round(reason.level, 2), "push": round(reason.push, 2)}
            | {"attributes": " ".join(reason.cue.attributes)}
            for impression in self.impressions
            for reason in impression.reasons
        )
        return to_frame(rows, _COLUMNS)

    @property
    def provenance(self) -> Provenance:
        traits = [impression.trait for impression in self.impressions]
        return Provenance("drawn", "explain", {"source": Path(self.name).name, "traits": traits})

    @functools.cached_property
    def image(self) -> Image.Image:
        """The reasons drawn on the face, a panel per trait."""
        return as_image(draw_explanation(self.seen, self.impressions), self.provenance)

    @functools.cached_property
    def marked(self) -> tuple[Image.Image, ...]:
        """For each trait the face alone, with the reasons numbered on it."""
        drawn = (draw_marked(self.seen, each.reasons) for each in self.impressions)
        return tuple(as_image(each, self.provenance) for each in drawn)


def explain(
    photo: PhotoLike,
    output: StrPath | None = None,
    *,
    traits: str | Iterable[str] | None = None,
    face: int | None = None,
    model: ModelLike = None,
) -> Explanation:
    """Say which measured features raise or lower each impression, against an average adult face.

    The traits are by default the three factors, or those of your `model`. Skin colour is never a
    reason. `output` gets the picture, or the table if it is a `.csv` or `.tsv`.
    """
    source, chosen = one_source(photo), _choose(model, traits)
    if output is not None:
        check_suffix(output, (*IMAGE_SUFFIXES, *TABLE_SUFFIXES))
        refuse_overwrite(output, [source.path])
    opened = read_photo(source)
    seen, cues = see(opened, choose_face(opened, face), PANEL), fit_cues(chosen)
    levels, ratings = cues.levels(seen.attributes, seen.features), chosen.predict(seen.features)
    scores, errors = (ratings - chosen.mean) / chosen.sd, chosen.error / chosen.sd
    reasons = (strongest(levels, weights, _REASONS) for weights in cues.weights.T)
    numbers = (each.tolist() for each in (ratings, scores, errors))
    impressions = tuple(map(Impression, chosen.traits, *numbers, reasons))
    explanation = Explanation(source.name, impressions, seen)
    if output is not None and Path(output).suffix.lower() in TABLE_SUFFIXES:
        write_table(explanation.table, output)
    elif output is not None:
        save_image(explanation.image, output, explanation.provenance)
    return explanation


def _choose(model: ModelLike, traits: str | Iterable[str] | None) -> TraitModel:
    own = load_model(model)
    joined = own.with_shipped()
    if traits is None and model is None:
        return joined.select(FACTORS)
    names = shown_traits(traits, own.traits if traits is None else joined.traits)
    if traits is None or traits == "all":
        names = [name for name in names if can_explain(name)] or names
    if refused := [name for name in names if not can_explain(name)]:
        raise UsageError(
            f"facevalue gives no facial features as reasons for '{refused[0]}', a guess at skin "
            "colour, ethnicity, sexuality, religion or politics; choose another trait"
        )
    return joined.select(names)
