"""A study's own copies of the photos, and `stimuli.csv`, which says what each one is."""

import hashlib
import io
import logging
import math
import os
from collections import Counter
from collections.abc import Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from facevalue.errors import FacevalueError
from facevalue.judgments.columns import numbers
from facevalue.judgments.sheets import read_sheet
from facevalue.progress import progress_bar
from facevalue.tables import write_rows

if TYPE_CHECKING:
    from facevalue.photos.collect import Source

logger = logging.getLogger(__name__)

MAX_SIDE = 768  # px; a page shows a face at up to 512 CSS px
_COLUMNS = ("file", "image", "role", "identity")
_ASKED = "_asked"


@dataclass(frozen=True)
class Stimulus:
    file: str  # its name in the export
    image: str  # its copy in images/, named by content
    role: str  # rated or practice
    identity: str  # the same for all versions of one face
    asked: dict[str, float] = field(default_factory=dict)  # the levels of an edit, in SD


class _Row(NamedTuple):
    cells: dict[Any, str]
    asked: dict[str, float]


def copy_stimuli(
    photos: Sequence["Source"], practice: Sequence["Source"], images: Path
) -> list[Stimulus]:
    """Copy the photos that can be read, with what their folders' manifests say about them."""
    sources = list({source.path or source: source for source in (*photos, *practice)}.values())
    warm_up = {source.path or source for source in (*practice, *_in_practice_folders(photos))}
    images.mkdir(parents=True)
    with ThreadPoolExecutor() as pool:
        copying = pool.map(partial(_copy, images=images), sources)
        copies = list(progress_bar(copying, label="Copying", total=len(sources)))
    manifest = cache(_read_manifest)
    stimuli = []
    for source, name, image in zip(sources, _short_names(sources), copies, strict=True):
        if not image:
            continue
        known = manifest(source.path.parent).get(source.path.name) if source.path else None
        row, asked = known or ({}, {})
        origin = " ".join(filter(None, (row.get("source"), row.get("seed"))))
        name = os.fsencode(name).decode(errors="replace")  # a file's name need not be UTF-8
        role = "practice" if (source.path or source) in warm_up else "rated"
        stimuli.append(Stimulus(name, image, role, origin or name, asked))
    return stimuli


def write_stimuli(stimuli: Sequence[Stimulus], path: Path) -> None:
    # Numbers keep a spreadsheet, and the tables' own guard, from altering an identity's name.
    places = {name: n for n, name in enumerate(dict.fromkeys(s.identity for s in stimuli), 1)}
    rows = [
        {"file": s.file, "image": s.image, "role": s.role, "identity": places[s.identity]}
        | {trait + _ASKED: level for trait, level in s.asked.items()}
        for s in stimuli
    ]
    write_rows(rows, {name: str for row in rows for name in row}, path)


def read_stimuli(path: Path) -> list[Stimulus]:
    """The rated stimuli and then the practice ones, whatever the order of the file's rows."""
    stimuli = []
    for line, (row, levels) in _read_rows(path).items():
        for column in _COLUMNS:
            if not row.get(column):
                raise FacevalueError(
                    f"{path}, row {line}: there is no value for '{column}'; the file needs "
                    f"the columns {', '.join(_COLUMNS)}"
                )
        file, image, role, identity = (row[column] for column in _COLUMNS)
        role = role.lower()
        if role not in ("rated", "practice"):
            raise FacevalueError(f"{path}, row {line}: role is '{role}', not rated or practice")
        if Path(image).name != image:
            raise FacevalueError(f"{path}, row {line}: image must name a file in images/")
        stimuli.append(Stimulus(file.removeprefix("./"), image, role, identity, levels))
    if not any(stimulus.role == "rated" for stimulus in stimuli):
        raise FacevalueError(f"{path} lists no face to rate")
    if twice := [name for name, n in Counter(s.file for s in stimuli).items() if n > 1]:
        raise FacevalueError(f"{path} lists {twice[0]} twice")
    return sorted(stimuli, key=lambda stimulus: (stimulus.role == "practice", stimulus.file))


def _copy(source: "Source", images: Path) -> str | None:
    """Save the pixels alone: an edit's metadata holds its recipe, and so the condition."""
    from PIL import Image

    from facevalue.photos.read import UnreadableError, read_photo

    try:
        image = Image.fromarray(read_photo(source).pixels)
    except UnreadableError as error:
        logger.warning("Left out %s", error)
        return None
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=90, optimize=True)
    name = f"{hashlib.sha256(encoded.getvalue()).hexdigest()[:16]}.jpg"
    (images / name).write_bytes(encoded.getvalue())
    return name


def _short_names(sources: Sequence["Source"]) -> list[str]:
    """File names, with as many folders before them as it takes to tell them apart."""
    paths = [source.path.parts[1:] if source.path else (source.name,) for source in sources]
    names: dict[int, str] = {}
    for depth in range(1, max(map(len, paths)) + 1):
        ends = Counter(parts[-depth:] for parts in paths)
        for index, parts in enumerate(paths):
            if ends[parts[-depth:]] == 1:
                names.setdefault(index, "/".join(parts[-depth:]))
    return [names.get(index, f"{index + 1}/{parts[-1]}") for index, parts in enumerate(paths)]


def _in_practice_folders(photos: Sequence["Source"]) -> list["Source"]:
    """The photos in a folder called `practice`, unless that is where they all are."""
    inside = [photo for photo in photos if photo.path and photo.path.parent.name == "practice"]
    return inside if len(inside) < len(photos) else []


def _read_manifest(folder: Path) -> dict[str, _Row]:
    if not (path := folder / "manifest.csv").is_file():
        return {}
    rows = _read_rows(path).values()
    if not all("file" in row.cells for row in rows):
        logger.warning("Ignored %s: it has no column 'file'", path)
        return {}
    return {Path(row.cells["file"]).name: row for row in rows}


def _read_rows(path: Path) -> dict[Hashable, _Row]:
    """The rows that hold anything, by their numbers, however a spreadsheet saved them."""
    sheet = read_sheet(path)
    cells = sheet.cells.astype(str).map(str.strip).rename(columns=str.lower)
    levels = {}
    for column in sheet.columns:
        if column.lower().endswith(_ASKED):
            try:
                levels[column[: -len(_ASKED)]] = numbers(sheet, column)
            except FacevalueError as error:  # whose advice is about files of ratings
                raise sheet.error(f"the column {column} must hold plain numbers") from error
    return {
        number: _Row(
            row, {t: float(v[index]) for t, v in levels.items() if math.isfinite(v[index])}
        )
        for index, (number, row) in enumerate(cells.to_dict("index").items())
        if any(row.values())
    }
