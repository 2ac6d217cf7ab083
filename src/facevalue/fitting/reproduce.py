"""`facevalue reproduce`: a paper's analyses, run on the One Million Impressions data."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from facevalue import omi
from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath, atomic
from facevalue.fitting.scores import advice, curve_table, score_table, validator
from facevalue.judgments.read import read_ratings
from facevalue.judgments.summary import summarise
from facevalue.photos.collect import collect
from facevalue.photos.outputs import check_folder
from facevalue.reports import peterson
from facevalue.reports.faces import Pictured
from facevalue.reports.model import model_sections
from facevalue.reports.page import write_page
from facevalue.spaces.stylegan.npy import in_w, read_latents
from facevalue.stats.ridge import make_folds, r_squared
from facevalue.traits.model import load_model
from facevalue.traits.names import TRAITS
from facevalue.traits.reference import reference_features


def reproduce(
    paper: str, output: StrPath | None = None, *, latents: StrPath | None = None
) -> dict[str, Any]:
    """Reproduce `"peterson"` or `"vernon"`, and return the results.

    The folder `output` gets them as `results.json`, and `report.html`. `latents` is a `.npy` of the
    OMI faces' W vectors, for Peterson; by default `w_latents.npy` in the data set's folder, if any.
    """
    if paper not in ("peterson", "vernon"):
        raise UsageError(f"the paper is 'peterson' or 'vernon', not {paper!r}")
    folder = None if output is None else check_folder(output)
    if paper == "peterson":
        return _peterson(folder, latents)
    if latents is not None:
        raise UsageError("--latents is for peterson only")
    from facevalue.reports.vernon import reproduce_vernon

    with tempfile.TemporaryDirectory() as scratch:
        return reproduce_vernon(folder or Path(scratch))


def _peterson(folder: Path | None, latents: StrPath | None) -> dict[str, Any]:
    w, features = _latents(latents), reference_features()
    pictured_only = {str(stimulus): str(stimulus) for stimulus in omi.STIMULI}
    summary = summarise(read_ratings(omi.ratings_file()), only=pictured_only)
    means = summary.means.loc[list(pictured_only), list(TRAITS)]
    folds = make_folds(len(means))

    scores, _ = score_table(summary, means, validator(features, folds))
    scores["advice"] = scores.apply(advice, axis=1)
    curves = {peterson.BACKBONE: curve_table(summary, means, features)}
    if w is not None:
        predicted = validator(w, folds, in_w=True)(np.arange(len(w)), means.to_numpy())
        scores["r2_w"] = r_squared(means, predicted)
        curves[peterson.W] = curve_table(summary, means, w)
    found = peterson.results(means, scores, curves)
    if folder is None:
        return found

    pictured = Pictured(means, list(collect(omi.images())), features)
    sections = model_sections(
        summary, scores, pictured, load_model(), curves, strips=peterson.STRIPS
    )
    write_page(
        folder / "report.html",
        "Peterson et al., reproduced",
        [peterson.comparison(found), *sections],
        intro="Every analysis of the paper, on its own 1,004 faces and 34 traits. Ratings of the "
        "further stimuli, which have no published image, are left out.",
        credit=peterson.CREDIT,
    )
    with atomic(folder / "results.json") as draft:
        draft.write_text(json.dumps(found, indent=1), encoding="utf-8")
    return found


def _latents(path: StrPath | None) -> np.ndarray | None:
    if path is None:
        path = omi.folder() / "w_latents.npy"
        if not path.exists():
            return None
    w = in_w(read_latents(path))
    if len(w) != len(omi.STIMULI):
        raise FacevalueError(
            f"{path} has {len(w)} latents; it needs one for each of the 1,004 faces, in their order"
        )
    return w
