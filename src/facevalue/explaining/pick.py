"""`pick`: which of one person's photos best makes the impression wanted, and why."""

import functools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from facevalue.attributes.tem import TemError
from facevalue.batch import run_batch
from facevalue.errors import FacevalueError, UsageError
from facevalue.explaining.cues import CUES, fit_cues
from facevalue.explaining.explain import TABLE_SUFFIXES
from facevalue.explaining.pictures import TILE, Tile, draw_contact_sheet
from facevalue.explaining.reasons import NO_REASONS, Seen, in_words, see, signed, strongest
from facevalue.files import StrPath, refuse_overwrite
from facevalue.photos.collect import Photos, Source, collect
from facevalue.photos.find import find_faces
from facevalue.photos.provenance import Provenance
from facevalue.photos.read import UnreadableError, read_photo
from facevalue.photos.write import IMAGE_SUFFIXES, as_image, check_suffix, save_image
from facevalue.tables import to_frame, write_table
from facevalue.traits.model import ModelLike, TraitModel, load_model
from facevalue.traits.names import match_trait

if TYPE_CHECKING:
    import pandas as pd

Want = str | Iterable[str] | Mapping[str, float]
Row = dict[str, Any]

MOST_PHOTOS = 1000
_SHOWN, _REASONS = 24, 3
_SUBJECT = 1.5  # a face this much larger than any other is the photo's subject
_COLUMNS = {"rank": int, "file": str, "score": float, "too_close": bool, "reasons": str}
_COLUMNS |= {"status": str, "notes": str}


@dataclass(frozen=True, eq=False)
class Ranking:
    """`table` has the best photo first. `too_close` marks a photo within `margin` of the next."""

    table: "pd.DataFrame"
    want: dict[str, float]
    margin: float  # the score's expected error, in SD
    verdict: str
    tiles: tuple[Tile, ...]

    @property
    def best(self) -> str:
        return str(self.table["file"].iloc[0])

    @property
    def provenance(self) -> Provenance:
        return Provenance("drawn", "pick", {"want": self.want})

    @functools.cached_property
    def image(self) -> Image.Image:
        """A contact sheet of the best photos, with their reasons."""
        title = f"Ranked for perceived {_wanted(self.want)}"
        return as_image(draw_contact_sheet(title, self.verdict, self.tiles), self.provenance)


def pick(
    photos: Photos, output: StrPath | None = None, *, want: Want, model: ModelLike = None
) -> Ranking:
    """Rank photos of one person by the weighted mean of the wanted traits, each in SD.

    `want` is a trait, several, or their weights, such as `{"smart": 2, "smug": -1}`. The reasons
    compare each photo with the rest, on what can differ between photos of one person. `output`
    gets the contact sheet, or the table if it is a `.csv` or `.tsv`.
    """
    known = load_model(model).with_shipped()
    weights = _weights(want, known)
    sources = collect(photos)
    if len(sources) > MOST_PHOTOS:
        raise UsageError(f"pick takes up to {MOST_PHOTOS} photos of one person; for more, use rate")
    if output is not None:
        check_suffix(output, (*IMAGE_SUFFIXES, *TABLE_SUFFIXES))
        refuse_overwrite(output, sources.files())
    with run_batch(_look, sources, failed=_failure, label="Comparing") as results:
        looks = list(results)
    faces = [(row, seen) for row, seen in looks if seen]
    failures = [row for row, seen in looks if not seen]
    if not faces:
        problems = "; ".join(f"{row['file']}: {row['notes']}" for row in failures[:5])
        raise FacevalueError(f"no photo could be ranked ({problems})")
    ranking = _rank(faces, failures, known.select(list(weights)), weights)
    if output is not None and Path(output).suffix.lower() in TABLE_SUFFIXES:
        write_table(ranking.table, output)
    elif output is not None:
        save_image(ranking.image, output, ranking.provenance)
    return ranking


def _rank(
    faces: list[tuple[Row, Seen]], failures: list[Row], model: TraitModel, want: dict[str, float]
) -> Ranking:
    shares = np.array(list(want.values()))
    shares /= abs(shares).sum()
    features = np.array([seen.features for _, seen in faces])
    ratings = model.predict(features)
    scores = (ratings - model.mean) / model.sd @ shares
    margin = float(np.linalg.norm(shares * model.error / model.sd))

    cues = fit_cues(model)
    attributes = np.array([seen.attributes for _, seen in faces])
    levels = cues.levels(attributes, features, among_themselves=True)
    weights = cues.weights @ shares * [cue.changeable for cue in CUES]

    order = np.argsort(-scores, kind="stable")
    close = np.append(-np.diff(scores[order]) < margin, False)
    rivals = int((scores > scores.max() - margin).sum())
    rows, tiles = [], []
    for rank, index in enumerate(order.tolist(), start=1):
        (row, seen), score = faces[index], float(scores[index])
        reasons = strongest(levels[index], weights, _REASONS)
        rows.append(
            {_column(trait): round(r, 2) for trait, r in zip(want, ratings[index], strict=True)}
            | {"rank": rank, "score": round(score, 2), "too_close": bool(close[rank - 1])}
            | {"reasons": in_words(reasons, "Helped by", "Held back by") or NO_REASONS, **row}
        )
        if rank <= _SHOWN:
            badge = "" if rank > rivals else "best" if rivals == 1 else "too close to call"
            tiles.append(Tile(Path(row["file"]).name, seen.portrait, score, reasons, badge))
    columns = _COLUMNS | dict.fromkeys(map(_column, want), float)
    verdict = _verdict([str(row["file"]) for row in rows], scores[order], rivals, margin)
    return Ranking(to_frame(rows + failures, columns), want, margin, verdict, tuple(tiles))


def _verdict(files: list[str], scores: np.ndarray, rivals: int, margin: float) -> str:
    names = [Path(file).name for file in files]
    first, *others = names if len(set(names)) == len(names) else files
    if not others:
        return f"{first} is the only photo that could be ranked."
    lead = signed(scores[0] - scores[1])[1:]
    if rivals == 1:
        return f"{first} comes across best, by {lead} SD."
    more = f" and {rivals - 2} more" if rivals > 2 else ""
    return (
        f"Too close to call: {first}{',' if more else ' and'} {others[0]}{more} differ by less "
        f"than the model's error of {margin:.2f} SD."
    )


def _look(source: Source) -> tuple[Row, Seen | None]:
    try:
        photo = read_photo(source)
        faces = sorted(find_faces(photo.pixels), key=lambda face: -face.size)
        if not faces:
            return _failure(source, "no face was found", "no-face")
        if len(faces) > 1 and faces[0].size < _SUBJECT * faces[1].size:
            reason = f"it has {len(faces)} faces; crop it to the person"
            return _failure(source, reason, "several-faces")
        seen = see(photo, faces[0], TILE)
    except UnreadableError as error:
        return _failure(source, error.reason)
    except TemError as error:
        return _failure(source, str(error), "bad-tem")
    notes = [seen.notes, f"the largest of {len(faces)} faces" if len(faces) > 1 else ""]
    return {"file": source.name, "status": "ok", "notes": "; ".join(filter(None, notes))}, seen


def _failure(source: Source, reason: str, status: str = "unreadable") -> tuple[Row, Seen | None]:
    return {"file": source.name, "status": status, "notes": reason}, None


def _weights(want: Want, model: TraitModel) -> dict[str, float]:
    if isinstance(want, Mapping):
        pairs: list[tuple[str, Any]] = list(want.items())
    else:
        texts = [want] if isinstance(want, str) else want
        parts = (part.partition("=") for text in texts for part in text.split(",") if part.strip())
        pairs = [(name, number.replace("−", "-") if sign else 1) for name, sign, number in parts]
    weights: dict[str, float] = {}
    for name, number in pairs:
        if (trait := match_trait(name, model.traits)) in weights:
            raise UsageError(f"{trait} is wanted twice; give it one weight")
        try:
            weights[trait] = float(number)
        except (TypeError, ValueError):
            weights[trait] = math.nan
        if not math.isfinite(weights[trait]):
            raise UsageError(f"the weight of {trait} must be a number, such as {trait}=-0.5")
    if not any(weights.values()):
        raise UsageError("say which impression is wanted, such as --want trustworthy")
    return weights


def _wanted(want: dict[str, float]) -> str:
    return ", ".join(
        trait if weight == 1 else f"{trait} × {weight:g}".replace(" -", " −")
        for trait, weight in want.items()
    )


def _column(trait: str) -> str:
    """A lab's trait may have the name of one of the table's own columns."""
    return f"{trait} rating" if trait in _COLUMNS else trait
