"""`generate`: a seed in; a set of new faces and their manifest out."""

import functools
import itertools
import logging
import numbers
import shutil
from pathlib import Path
from typing import Any

from facevalue.batch import run_batch
from facevalue.editing.manifest import (
    manifest_columns,
    model_name,
    write_manifest,
)
from facevalue.editing.request import Amounts, Hold, parse_request
from facevalue.errors import UsageError
from facevalue.files import StrPath
from facevalue.generation.candidates import Candidate, Plan, file_name, make_candidate
from facevalue.generation.ranges import Where, parse_ranges
from facevalue.generation.selection import select
from facevalue.photos.outputs import check_folder, portable, refuse_other_manifest
from facevalue.photos.stimuli import Stimuli
from facevalue.spaces import load_space
from facevalue.traits.model import TraitModel, load_model

log = logging.getLogger(__name__)

MAX_FACES = 1_000_000
MAX_SEED = 2**32 - 1

_DRAFTS = ".facevalue-drafts"
_NOTES_SHOWN = 10
# Faces dropped in a row before giving up. The morph space aims at the ranges; a generator cannot.
_PATIENCE, _GENERATOR_PATIENCE = 50, 300


def generate(
    n: int,
    output: StrPath | None = None,
    *,
    shift: Amounts = None,
    target: Amounts = None,
    gain: Amounts = None,
    hold: Hold = None,
    where: Where = None,
    seed: int = 0,
    mask: bool = False,
    screen: bool = True,
    model: StrPath | TraitModel | None = None,
    checkpoint: StrPath | None = None,
    psi: float | None = None,
    noise: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Stimuli:
    """Make `n` faces of nobody, each at every level asked for.

    `shift` is in SD from the mean of the rated faces; `target`, `gain` and `hold` are as in `edit`.
    `where` maps traits to ranges on the rating scale, such as `{"age": (20, 35)}`. Unless `screen`
    is off, faces with artefacts are dropped, and so are children who were not asked for.
    `output` is a folder, which gets PNGs and `manifest.csv`. Without it, the images are returned.
    `psi` (0.75 by default) and `noise` are for a StyleGAN2 `checkpoint`.
    """
    n, seed = _whole(n, "the number of faces", 1, MAX_FACES), _whole(seed, "the seed", 0, MAX_SEED)
    if checkpoint is None and (psi is not None or noise is not None):
        raise UsageError("--psi and --noise are for a StyleGAN2 generator; name it by --checkpoint")
    folder = None if output is None else check_folder(output).absolute()
    if folder:
        refuse_other_manifest(folder, "generate")
    traits = load_model(model).with_shipped()
    request = parse_request(traits, shift=shift, target=target, gain=gain, hold=hold)
    ranges = parse_ranges(where, traits, request, adults=screen)
    options: dict[str, Any] = {"psi": psi, "noise": noise}
    name = model_name(model, load_space(checkpoint, **options).name)
    plan = Plan(seed, request, ranges, screen, mask, traits, name, portable(checkpoint), options)
    columns = manifest_columns(request.levels[0], traits)
    columns |= {trait: float for trait in ranges if trait not in columns}

    drafts = folder and folder / _DRAFTS
    with run_batch(
        functools.partial(make_candidate, plan, drafts),
        itertools.count() if screen or ranges else range(n),
        failed=lambda number, reason: {"fault": reason},
        label="Generating",
        total=n,
        resume=folder,
        settings=plan,
        wrote=lambda made: [Path(drafts or "", row["file"]) for row in made.get("rows", ())],
        workers=workers,
        scheduler=scheduler,
    ) as candidates:
        spares = min(max(2 * n, 4), 200) if screen else 0
        patience = _PATIENCE if checkpoint is None else _GENERATOR_PATIENCE
        chosen = select(candidates, n, spares=spares, patience=patience)
        names = [
            file_name(f"face-{place:0{max(len(str(n)), 3)}d}", level)
            for place in range(1, len(chosen) + 1)
            for level in request.levels
        ]
        rows = [row for candidate in chosen for row in candidate["rows"]]
        if folder:
            rows = _publish(rows, names, folder)
            write_manifest(rows, columns, folder)
    if drafts:
        shutil.rmtree(drafts, ignore_errors=True)
    _report(chosen, names)
    return Stimuli(rows, columns, () if folder else tuple(row["image"] for row in rows))


def _publish(rows: list[dict[str, Any]], names: list[str], folder: Path) -> list[dict[str, Any]]:
    """Give the drafts their names. Until now, an earlier set in the folder was left whole."""
    if earlier := {path.name for path in folder.glob("face-*.png")}.difference(names):
        log.warning("%s also holds %d earlier faces that are not in this set", folder, len(earlier))
    for row, name in zip(rows, names, strict=True):
        (folder / _DRAFTS / row["file"]).replace(folder / name)
    return [row | {"file": name} for row, name in zip(rows, names, strict=True)]


def _report(chosen: list[Candidate], names: list[str]) -> None:
    per_picture = (notes for candidate in chosen for notes in candidate["notes"])
    lines = [
        f"{name}: {note}" for name, notes in zip(names, per_picture, strict=True) for note in notes
    ]
    for line in lines[:_NOTES_SHOWN]:
        log.warning("%s", line)
    if len(lines) > _NOTES_SHOWN:
        log.warning("... and %d more such notes; see the manifest", len(lines) - _NOTES_SHOWN)


def _whole(value: int, name: str, low: int, high: int) -> int:
    if not isinstance(value, numbers.Integral) or not low <= value <= high:
        raise UsageError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)
