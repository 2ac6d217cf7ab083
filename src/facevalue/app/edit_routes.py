"""Changing a face: the live preview, the calibrated result, and the downloads."""

import functools
import io
import zipfile
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

import facevalue
from facevalue.app.pictures import STAGE, data_url, download, file_stem, jpeg
from facevalue.app.shelf import Shelf
from facevalue.editing.request import default_holds
from facevalue.photos.write import encode_gif, encode_image
from facevalue.tables import write_csv
from facevalue.traits.names import match_trait

_LEVELS = (-1, -0.5, 0, 0.5, 1)  # of a continuum, as shares of the slider's shift
_GIF_SIZE = 640


class Sliders(BaseModel):
    shift: dict[str, float] = {}  # in SD; the one moved last comes last
    locks: dict[str, bool] = {}  # where the user overruled the default holds
    close_up: bool = False
    size: Annotated[int, Field(ge=64, le=STAGE)] = STAGE

    @property
    def continuum(self) -> dict[str, Any]:
        """The last trait from minus to plus its shift, with the others where they are."""
        if not self.shift:
            raise facevalue.UsageError("move a slider first: a continuum runs along its trait")
        trait, amount = list(self.shift.items())[-1]
        return self.shift | {trait: [share * abs(amount) for share in _LEVELS]}


def edit_routes(shelf: Shelf, traits: list[str]) -> APIRouter:
    routes = APIRouter(prefix="/faces/{key}")
    defaults = functools.lru_cache(256)(functools.partial(default_holds, model=shelf.model))

    def held(sliders: Sliders) -> list[str]:
        moved = tuple(sorted(match_trait(trait, shelf.model.traits) for trait in sliders.shift))
        locks = dict.fromkeys(defaults(moved), True) | sliders.locks
        return [trait for trait, locked in locks.items() if locked and trait not in moved]

    @routes.post("/preview")
    def preview(key: str, sliders: Sliders) -> Response:
        editor = shelf.editor(key, sliders.close_up)
        image = editor.preview(sliders.shift, hold=held(sliders), size=sliders.size)
        return Response(jpeg(image), media_type="image/jpeg")

    @routes.post("/edit")
    def settle(key: str, sliders: Sliders) -> dict[str, Any]:
        editor = shelf.editor(key, sliders.close_up)
        made = editor.edit(sliders.shift, hold=held(sliders))
        return {
            "image": data_url(made.image, sliders.size),
            "changes": {one: made.outcome.scores[one] - editor.scores[one] for one in traits},
            "held": made.outcome.level.held,
            "limited": made.outcome.limited,
            "notes": made.outcome.notes,
        }

    @routes.post("/image")
    def image(key: str, sliders: Sliders) -> Response:
        """At the photo's full size. A generated face that is unchanged comes as it was made."""
        item = shelf.get(key)
        if item.card["generated"] and not sliders.shift:
            return download(item.content, item.name, "image/png")
        made = shelf.editor(key, sliders.close_up).edit(sliders.shift, hold=held(sliders))
        name = f"{file_stem(item.name)}_{made.outcome.level.name}.png"
        return download(encode_image(made.image, ".png", made.provenance), name, "image/png")

    @routes.post("/animation")
    def animation(key: str, sliders: Sliders) -> Response:
        editor = shelf.editor(key, sliders.close_up)
        frames, provenance = editor.animate(sliders.continuum, hold=held(sliders), size=_GIF_SIZE)
        content = encode_gif(frames, provenance, fps=16, bounce=True)
        return download(content, f"{file_stem(shelf.get(key).name)}_continuum.gif", "image/gif")

    @routes.post("/continuum")
    def continuum(key: str, sliders: Sliders) -> Response:
        """The folder that `edit` writes, as a zip."""
        item = shelf.get(key)
        made = facevalue.edit(
            item.source,
            shift=sliders.continuum,
            hold=held(sliders),
            face=item.number,
            align=sliders.close_up,
            model=shelf.model,
        )
        stem = file_stem(item.name)
        return download(_zipped(made, stem), f"{stem}_continuum.zip", "application/zip")

    return routes


def _zipped(made: "facevalue.Stimuli", stem: str) -> bytes:
    names = [f"{stem}_{number}.png" for number in range(1, len(made.images) + 1)]
    manifest = made.manifest.assign(file=names).astype(object)
    rows = manifest.where(manifest.notna(), None).to_dict("records")
    content, table = io.BytesIO(), io.StringIO()
    write_csv(rows, dict.fromkeys(manifest, str), table)  # type: ignore[arg-type]
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("manifest.csv", table.getvalue())
        for name, image in zip(names, made.images, strict=True):
            provenance = facevalue.inspect(image).provenance
            assert provenance
            archive.writestr(name, encode_image(image, ".png", provenance))
    return content.getvalue()
