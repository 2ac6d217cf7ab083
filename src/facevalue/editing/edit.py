"""`edit`: photos in; an image, an animation or a folder of stimuli out."""

import functools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from facevalue.batch import raise_if_stopped, run_batch
from facevalue.editing.editor import Edit, Editor
from facevalue.editing.manifest import (
    manifest_columns,
    manifest_row,
    write_manifest,
)
from facevalue.editing.request import Amounts, Hold, Level, Request, parse_request
from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath, refuse_overwrite
from facevalue.photos.collect import SUFFIXES, Photos, Source, collect
from facevalue.photos.outputs import check_folder, name_outputs, portable, without_earlier_results
from facevalue.photos.stimuli import Stimuli
from facevalue.photos.write import (
    ANIMATION_SUFFIXES,
    IMAGE_SUFFIXES,
    check_suffix,
    save_animation,
    save_image,
)
from facevalue.progress import progress_bar
from facevalue.spaces import load_space
from facevalue.traits.model import TraitModel, load_model

log = logging.getLogger(__name__)

Open = Callable[[Source], Editor]
Row = dict[str, Any]
Report = dict[str, list[Any]]  # of one photo: its `rows`, `images` and `notes`, or `errors`

_WRITTEN = (*IMAGE_SUFFIXES, *ANIMATION_SUFFIXES)
_NOTES = 20  # shown of a batch
_FRAME_SIZE = {".gif": 1024, ".mp4": 2160}


def edit(
    photos: Photos,
    output: StrPath | None = None,
    *,
    shift: Amounts = None,
    target: Amounts = None,
    gain: Amounts = None,
    hold: Hold = None,
    face: int | None = None,
    align: bool = False,
    mask: bool = False,
    model: StrPath | TraitModel | None = None,
    checkpoint: StrPath | None = None,
    invert_steps: int | None = None,
    invert_with: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Stimuli:
    """Move faces along perceived traits, holding others, until the predictor sees the change.

    `shift` is in SD from the photo, `target` is on the rating scale, and `gain` is a raw amount
    with no search and no limit. Each maps traits to a number, or to a list for a continuum.
    `hold` names the traits to keep (by default age, gender and skin-color), or is `"none"`.
    `output` is an image, a `.gif` or `.mp4`, or a folder, which gets PNGs and `manifest.csv`.
    Without it, the images are returned.
    """
    traits = load_model(model).with_shipped()
    request = parse_request(traits, shift=shift, target=target, gain=gain, hold=hold)
    if not request.moved:
        raise UsageError("say what to change with --shift, --target or --gain")
    if checkpoint is None and (invert_steps, invert_with) != (None, None):
        raise UsageError("--invert-steps and --invert-with need a --checkpoint")
    sources = list(collect(photos))
    options: dict[str, Any] = {"face": face, "align": align, "mask": mask}
    options |= {"model": portable(model), "checkpoint": portable(checkpoint)}
    options |= {"invert_steps": invert_steps, "invert_with": invert_with}
    open_photo = functools.partial(Editor, **options)
    columns = manifest_columns(request.levels[0], traits)
    if output is not None and _is_one_file(Path(output)):
        return Stimuli(_write_file(open_photo, request, sources, Path(output)), columns)

    folder = None if output is None else check_folder(output).absolute()
    items = [(source, "") for source in sources]
    if folder:
        endings = [_ending(level) for level in request.levels]
        items = name_outputs(without_earlier_results(sources, folder, "edit"), folder, endings)
    space = load_space(checkpoint, steps=invert_steps, features=invert_with)
    with run_batch(
        functools.partial(_edit_photo, open_photo, request, folder),
        items,
        failed=lambda item, reason: _failure(f"{item[0].name}: {reason}"),
        label="Editing",
        resume=folder,
        settings=[request, options, traits, space.name],
        wrote=lambda report: [Path(folder or "", row["file"]) for row in report["rows"]],
        workers=workers,
        scheduler=scheduler,
    ) as reports:
        done = list(reports)
        rows, images = _joined(done, "rows"), _joined(done, "images")
        if folder and rows:
            write_manifest(rows, columns, folder)
    _tell(done)
    return Stimuli(rows, columns, tuple(images))


def _edit_photo(
    open_photo: Open, request: Request, folder: Path | None, item: tuple[Source, str]
) -> Report:
    """Every level of one photo, written to the folder under the item's stem, or else returned."""
    source, stem = item
    try:
        editor = open_photo(source)
    except FacevalueError as error:
        return _failure(str(error))
    rows, images, notes = [], [], []
    for level in request.levels:
        raise_if_stopped()
        made, name = editor.reach(level), stem + _ending(level)
        if folder:
            save_image(made.image, folder / name, made.provenance)
        else:
            images.append(made.image)
        rows.append(_row(editor, made, source, name if folder else None))
        notes += [f"{source.name}: {note}" for note in made.outcome.notes]
    return {"rows": rows, "images": images, "notes": notes}


def _write_file(open_photo: Open, request: Request, sources: list[Source], path: Path) -> list[Row]:
    """One photo's one level as an image, or its continuum as an animation."""
    size = _FRAME_SIZE.get(path.suffix.lower())
    if len(sources) > 1 or (len(request.levels) > 1 and not size):
        others = "a folder" if len(sources) > 1 else "a folder, a .gif or an .mp4"
        count = len(sources) * len(request.levels)
        raise UsageError(f"{path} holds one result, but {count} were asked for; write to {others}")
    levels, (source,) = request.continuum(), sources
    refuse_overwrite(path, [source.path])
    editor, rows = open_photo(source), []

    def reach(level: Level) -> Edit:
        made = editor.reach(level)
        rows.append(_row(editor, made, source, str(path)))
        for note in made.outcome.notes:
            log.warning("%s: %s", source.name, note)
        return made

    if size:
        frames, provenance = editor.glide(map(reach, progress_bar(levels, label="Editing")), size)
        save_animation(frames, path, provenance, fps=16, bounce=True)
    else:
        made = reach(levels[0])
        save_image(made.image, path, made.provenance)
    return rows


def _tell(reports: list[Report]) -> None:
    """Say what did not come out as asked; and stop, if nothing came out."""
    errors, notes = _joined(reports, "errors"), _joined(reports, "notes")
    if len(errors) == len(reports) and len(set(errors)) == 1:
        raise FacevalueError(errors[0])
    for message in errors + notes[:_NOTES]:
        log.warning("%s", message)
    if len(notes) > _NOTES:
        log.warning("... and %d more like these; see the manifest", len(notes) - _NOTES)
    if len(errors) == len(reports):
        raise FacevalueError(f"none of the {len(reports)} photos could be edited")
    if errors:
        log.warning("%d of %d photos could not be edited", len(errors), len(reports))


def _joined(reports: list[Report], part: str) -> list[Any]:
    return [each for report in reports for each in report.get(part, ())]


def _row(editor: Editor, made: Edit, source: Source, file: str | None) -> Row:
    return manifest_row(
        made.outcome, editor.model, file=file, source=source.name, name=editor.model_name
    )


def _failure(error: str) -> Report:
    return {"rows": [], "errors": [error]}


def _is_one_file(path: Path) -> bool:
    """Whether the path is an image's or an animation's. Any other picture's name is refused."""
    if path.is_dir() or path.suffix.lower() not in (*_WRITTEN, *SUFFIXES):
        return False
    return bool(check_suffix(path, _WRITTEN))


def _ending(level: Level) -> str:
    return f"_{level.name}.png"
