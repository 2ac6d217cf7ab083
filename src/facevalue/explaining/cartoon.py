"""`cartoon`: the face that a mix of impressions calls for, or a photo's 65 attributes, drawn."""

import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from facevalue.attributes.canvas import to_svg
from facevalue.attributes.cascade import hair_of
from facevalue.attributes.drawing.look import Look, look_of, ramp
from facevalue.attributes.drawing.portrait import painted, portrait
from facevalue.attributes.model import TILT, AttributeModel, fit_model, load_attribute_model
from facevalue.attributes.names import KEYS
from facevalue.errors import UsageError
from facevalue.explaining.cues import shipped_faces
from facevalue.files import StrPath, atomic, refuse_overwrite
from facevalue.photos import write
from facevalue.photos.collect import PhotoLike, Source, one_source
from facevalue.photos.provenance import Provenance
from facevalue.traits.model import ModelLike, load_model
from facevalue.traits.names import FACTORS, match_trait

SUFFIXES = (".svg", *write.IMAGE_SUFFIXES, *write.ANIMATION_SUFFIXES)
MOST_SHIFT = 5.0  # SD
_MOST_CARTOONS, _MOST_PIXELS, _SIZES = 121, 10**8, range(64, 4097)
_SVG_SIDE = 1000
_FRAMES, _FPS = 30, 20
_YOUTH = FACTORS.index("youthful-attractiveness")
_SKIN = [KEYS.index(f"skin_{channel}") for channel in ("hue", "saturation", "value")]


@dataclass(frozen=True, eq=False)
class Cartoon:
    """One cartoon, or rows of them. Each form is made when it is first asked for."""

    rows: tuple[tuple[Look, ...], ...]
    size: int  # of each, in pixels
    provenance: Provenance

    @functools.cached_property
    def svg(self) -> str:
        marks = [[portrait(look, _SVG_SIDE) for look in row] for row in self.rows]
        return write.stamp_svg(to_svg(marks, _SVG_SIDE, self.size), self.provenance)

    @functools.cached_property
    def frames(self) -> list[np.ndarray]:
        """The cartoons one by one, as pixels."""
        return [painted(look, self.size) for row in self.rows for look in row]

    @functools.cached_property
    def image(self) -> Image.Image:
        rows = np.split(np.array(self.frames), len(self.rows))
        return write.as_image(np.vstack([np.hstack(list(row)) for row in rows]), self.provenance)

    def _repr_svg_(self) -> str:
        return self.svg


def cartoon(
    photo: PhotoLike | None = None,
    output: StrPath | None = None,
    *,
    shift: Mapping[str, ArrayLike] | None = None,
    face: int | None = None,
    size: int = 600,
    model: ModelLike | AttributeModel = None,
) -> Cartoon:
    """Draw the average face, or the one in `photo`, moved by `shift`: so many SD of each trait.

    A list of levels makes a row and two lists a grid. `output` is an SVG or an image, or a GIF or
    MP4 that passes through the levels. Skin colour is held. `model` is a trait model, or an
    attribute model from `fit_attributes`.
    """
    source = None if photo is None else one_source(photo)
    suffix = "" if output is None else write.check_suffix(output, SUFFIXES)
    refuse_overwrite(output, [source.path] if source else [])
    attribute_model, levels = _levels(shift or {}, model)
    animated = suffix in write.ANIMATION_SUFFIXES
    steps = _path(levels) if animated else _grid(levels)
    if size not in _SIZES or len(steps) * len(steps[0]) * size**2 > _MOST_PIXELS:
        raise UsageError("the size must be 64 to 4096 pixels, and all the cartoons under 100 MP")

    start, hair = (attribute_model.average, None) if source is None else _measure(source, face)

    def look(step: np.ndarray) -> Look:
        change = attribute_model.change(dict(zip(levels, step, strict=True)))
        change[_SKIN] = 0
        youth = load_attribute_model().predict([start, start + change])[:, _YOUTH]
        return look_of(start + change, hair, aged=ramp(youth[0] - youth[1], 0.1, 1.5))

    recipe = {"shift": {trait: each.tolist() for trait, each in levels.items()}}
    named = {} if source is None else {"source": Path(source.name).name}
    drawn = Cartoon(
        tuple(tuple(map(look, row)) for row in steps),
        size,
        Provenance("drawn", "cartoon", recipe | named),
    )
    if output is None:
        return drawn
    if animated:
        write.save_animation(drawn.frames, output, drawn.provenance, fps=_FPS, bounce=True)
    elif suffix == ".svg":
        with atomic(output) as draft:
            draft.write_text(drawn.svg, encoding="utf-8")
    else:
        write.save_image(drawn.image, output, drawn.provenance)
    return drawn


def _measure(source: Source, number: int | None) -> tuple[np.ndarray, np.ndarray]:
    from facevalue.attributes.faces import attributes_of, delineation_of
    from facevalue.attributes.geometry import level
    from facevalue.photos.find import choose_face
    from facevalue.photos.read import read_photo

    photo = read_photo(source)
    points = delineation_of(photo, choose_face(photo, number)).points
    attributes = attributes_of(photo.pixels, points)
    attributes[TILT] = (attributes[TILT] + 45) % 90 - 45  # a photo on its side is no tilted head
    return attributes, hair_of(photo.pixels, level(points))


def _levels(
    shift: Mapping[str, ArrayLike], model: ModelLike | AttributeModel
) -> tuple[AttributeModel, dict[str, np.ndarray]]:
    """An attribute model that has the traits asked for, and each one's levels."""
    direct = load_attribute_model(model if isinstance(model, AttributeModel) else None)
    if isinstance(model, AttributeModel) or (model is None and set(shift) <= set(direct.traits)):
        names = [match_trait(name, direct.traits) for name in shift]
    else:
        rater = load_model(model).with_shipped()
        names = [match_trait(name, rater.traits) for name in shift]
        if names and (model is not None or not set(names) <= set(direct.traits)):
            attributes, features = shipped_faces()
            direct = fit_model(attributes, rater.select(names).predict(features), names)
    if len(set(names)) < len(names):
        raise UsageError("a trait is shifted twice; for several levels, list them")
    levels = {}
    for name, amounts in zip(names, shift.values(), strict=True):
        try:
            levels[name] = np.asarray(amounts, float).ravel()
        except (TypeError, ValueError):
            levels[name] = np.array([])
        if not len(levels[name]) or not (abs(levels[name]) <= MOST_SHIFT).all():
            raise UsageError(f"the shift of {name} must be from −5 to 5 SD, or a list of such")
    return direct, levels


def _grid(levels: dict[str, np.ndarray]) -> np.ndarray:
    """The shifts [rows, columns, traits]. The last list runs across."""
    lists = [len(each) for each in levels.values() if len(each) > 1]
    if len(lists) > 2 or np.prod(lists) > _MOST_CARTOONS:
        raise UsageError(
            f"a picture takes two lists of levels and {_MOST_CARTOONS} cartoons at most"
        )
    rows, columns = [1, 1, *lists][-2:]
    return np.array(list(itertools.product(*levels.values()))).reshape(rows, columns, len(levels))


def _path(levels: dict[str, np.ndarray]) -> np.ndarray:
    """The shifts [1, frames, traits]: along the lists together, or with none, from no shift."""
    if not any(each.any() for each in levels.values()):
        raise UsageError("an animation needs a shift, such as --shift approachability=-2,2")
    stops = list(levels.values())
    if all(len(each) == 1 for each in stops):
        stops = [np.append(0, each) for each in stops]
    times = (1 - np.cos(np.linspace(0, np.pi, _FRAMES))) / 2  # slowing at the ends
    return np.array([[np.interp(times, np.linspace(0, 1, len(s)), s) for s in stops]]).mT
