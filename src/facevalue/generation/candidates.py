"""One face of a seed's stream: drawn, screened, and taken to every level."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from facevalue.batch import raise_if_stopped
from facevalue.editing.calibration import Outcome, Subject
from facevalue.editing.manifest import manifest_row, recipe
from facevalue.editing.request import Level, Request
from facevalue.files import StrPath
from facevalue.generation.ranges import Ranges, outside
from facevalue.generation.screening import has_artefact
from facevalue.photos.find import find_faces
from facevalue.photos.mask import oval_mask
from facevalue.photos.provenance import Provenance
from facevalue.photos.write import as_image, save_image
from facevalue.spaces import load_space
from facevalue.spaces.protocol import Draw, Sample
from facevalue.traits.model import TraitModel

# What a task returns, as plain data. Either the `fault` for which the face was dropped; or its
# `setting`, its manifest `rows`, its `notes`, by how many SD it `missed` its hardest level, and
# its `held` traits in SD.
# A row's `file` is a draft, or with no folder its `image` is the picture.
Candidate = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Plan:
    """All that decides what the faces look like."""

    seed: int
    request: Request
    ranges: Ranges
    screen: bool
    mask: bool
    model: TraitModel
    model_name: str
    checkpoint: StrPath | None
    space_options: Mapping[str, Any]

    def draw(self, number: int) -> Draw:
        """A continuum starts from a face near its middle."""
        wanted = [level.wanted_scores(self.model) for level in self.request.levels]
        near = {trait: float(np.mean([each[trait] for each in wanted])) for trait in wanted[0]}
        return Draw(self.seed, self.model, number, self.ranges, near, self.request.held)

    def seed_of(self, number: int) -> int:
        """A generator gives each face a seed of its own, as NVIDIA's tools do."""
        return self.seed if self.checkpoint is None else self.seed + number


def make_candidate(plan: Plan, drafts: Path | None, number: int) -> Candidate:
    space = load_space(plan.checkpoint, **plan.space_options)
    sample = space.sample(plan.draw(number))
    picture = space.decode(sample.code)
    faces = len(find_faces(picture.pixels))
    if plan.screen and faces != 1:
        return {"fault": "several faces" if faces else "no face"}
    if plan.ranges and not faces:
        return {"fault": "no face"}
    if not faces and not plan.request.moved:
        unrated = Outcome(plan.request.levels[0], picture, np.zeros(0), {}, {}, {}, {})
        row = _keep(plan, drafts, number, sample, _without_ratings(unrated, plan.model))
        return {"setting": sample.setting, "rows": [row], "notes": [[]], "missed": 0.0, "held": []}

    raise_if_stopped()
    subject = Subject(space, sample.code, plan.model, from_mean=True)
    if plan.screen and has_artefact(subject.features):
        return {"fault": "artefacts"}
    if trait := outside(subject.scores, plan.ranges):
        return {"fault": f"{trait} out of range"}

    # A range chooses the face that a moved trait starts from, and binds the others at every level.
    binding = {key: ends for key, ends in plan.ranges.items() if key not in plan.request.moved}
    rows, notes, missed = [], [], 0.0
    for level in plan.request.levels:
        raise_if_stopped()
        outcome = subject.reach(level)
        if trait := outside(outcome.scores, binding):
            return {"fault": f"{trait} out of range"}
        outcome = outcome if faces else _without_ratings(outcome, plan.model)
        rows.append(_keep(plan, drafts, number, sample, outcome))
        notes.append(outcome.notes)
        for trait in outcome.limited:
            missed = max(missed, abs(outcome.reached[trait] - outcome.asked[trait]))
    sd = dict(zip(plan.model.traits, plan.model.sd.tolist(), strict=True))
    held = [subject.scores[trait] / sd[trait] for trait in plan.request.held if plan.request.moved]
    return {"setting": sample.setting, "rows": rows, "notes": notes, "missed": missed, "held": held}


def file_name(stem: str, level: Level) -> str:
    return f"{stem}_{level.name}.png" if level.moves else f"{stem}.png"


def _without_ratings(outcome: Outcome, model: TraitModel) -> Outcome:
    """The predictor's numbers mean nothing for a picture with no face."""
    scores = dict.fromkeys(model.traits, math.nan)
    reached = dict.fromkeys(outcome.reached, math.nan)
    return replace(outcome, scores=scores, reached=reached, drift={})


def _keep(
    plan: Plan, drafts: Path | None, number: int, sample: Sample[Any], outcome: Outcome
) -> dict[str, Any]:
    """Store one picture, and give its row."""
    seed = plan.seed_of(number)
    where = {
        trait: [end if math.isfinite(end) else None for end in ends]
        for trait, ends in plan.ranges.items()
    }
    details = {"seed": seed, "source": sample.source, "model": plan.model_name, "where": where}
    details |= {"screen": plan.screen, "mask": plan.mask}
    provenance = Provenance("generated", "generate", details | recipe(outcome))
    pixels = oval_mask(outcome.picture.pixels) if plan.mask else outcome.picture.pixels

    row = manifest_row(
        outcome, plan.model, file=None, source=sample.source, name=plan.model_name, seed=seed
    )
    row = {trait: round(outcome.scores[trait], 3) for trait in plan.ranges} | row
    if drafts is None:
        return row | {"image": as_image(pixels, provenance)}
    draft = drafts / file_name(str(number), outcome.level)
    save_image(pixels, draft, provenance)
    return row | {"file": draft.name}
