"""The record of what was made: a row of the manifest, and the recipe inside each image."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from facevalue.editing.calibration import Outcome
from facevalue.editing.request import Level
from facevalue.files import StrPath, atomic
from facevalue.tables import Columns, Row, write_rows
from facevalue.traits.model import TraitModel
from facevalue.traits.names import shown_traits

MANIFEST = "manifest.csv"

_FIRST_COLUMNS = {
    "file": str,
    "source": str,
    "seed": int,
    "held": str,
    "limited": bool,
    "model": str,
}


def model_name(model: StrPath | TraitModel | None, space: str) -> str:
    """The trait model and the face space, for the manifest's `model` column."""
    if isinstance(model, TraitModel):
        model = "fitted-" + hashlib.sha256(model.weights.tobytes()).hexdigest()[:8]
    return f"{'omi' if model is None else Path(model).name} ({space})"


def manifest_columns(level: Level, model: TraitModel) -> dict[str, type]:
    """The columns for any level of a request."""
    columns: dict[str, type] = dict(_FIRST_COLUMNS)
    for move in level.moves:
        ends = ("asked", "reached", "gain") if move.kind == "gain" else ("asked", "reached")
        columns |= {f"{move.trait}_{end}": float for end in ends}
    return columns | dict.fromkeys(_shown(level, model).values(), float)


def manifest_row(
    outcome: Outcome,
    model: TraitModel,
    *,
    file: str | None,
    source: str,
    name: str,
    seed: int | None = None,
) -> dict[str, Any]:
    """A row of plain values. `name` is `model_name`'s."""
    level = outcome.level
    row: dict[str, Any] = {"file": file, "source": source, "seed": seed}
    row |= {"held": ",".join(level.held), "limited": bool(outcome.limited), "model": name}
    if outcome.picture.latent is not None:
        row["latent"] = outcome.picture.latent.tolist()  # for `write_manifest`, and no column
    for move in level.moves:
        row[f"{move.trait}_asked"] = _rounded(outcome.asked[move.trait])
        row[f"{move.trait}_reached"] = _rounded(outcome.reached[move.trait])
        if move.kind == "gain":
            row[f"{move.trait}_gain"] = move.amount
    shown = _shown(level, model).items()
    return row | {column: _rounded(outcome.scores[trait]) for trait, column in shown}


def write_manifest(rows: Sequence[Row], columns: Columns, folder: Path) -> None:
    """Write `manifest.csv` and, if the pictures have latent vectors, `latents.npy`."""
    if rows and isinstance(rows[0].get("latent"), list):
        with atomic(folder / "latents.npy") as draft:
            np.save(draft, np.array([row["latent"] for row in rows], np.float32))
        # People sort and filter a manifest, so its order cannot be what pairs them.
        rows = [{**row, "latent_row": number} for number, row in enumerate(rows)]
        columns = {**columns, "latent_row": int}
    write_rows(rows, columns, folder / MANIFEST)


def recipe(outcome: Outcome) -> dict[str, Any]:
    """What was asked of a picture and what came of it, for its provenance."""
    asked: dict[str, Any] = {}
    for move in outcome.level.moves:
        asked.setdefault(move.kind, {})[move.trait] = move.amount
    reached = {trait: _rounded(shift) for trait, shift in outcome.reached.items()}
    held, limited = list(outcome.level.held), list(outcome.limited)
    return asked | {"held": held, "reached": reached, "limited": limited}


def _shown(level: Level, model: TraitModel) -> dict[str, str]:
    """The traits to report, each with its column: a user's trait may be called `model`."""
    wanted = {*shown_traits(None, model.traits), *level.moved, *level.held}
    return {
        trait: f"{trait}_score" if trait in _FIRST_COLUMNS else trait
        for trait in model.traits
        if trait in wanted
    }


def _rounded(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 3) + 0.0
