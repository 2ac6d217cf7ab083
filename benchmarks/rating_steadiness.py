"""How far ratings move, in SD, when the photo changes but the face does not; and int8 against fp32.

FACEVALUE_DATA=... python benchmarks/rating_steadiness.py
"""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import facevalue
from facevalue import omi
from facevalue.photos.align import align_face
from facevalue.photos.find import find_faces
from facevalue.traits.backbone import load_backbone
from facevalue.traits.names import TRAITS
from facevalue.traits.tokens import SIZE

MODEL = facevalue.load_model().select(TRAITS)


def copies(image: Image.Image) -> dict[str, Image.Image]:
    (face,) = find_faces(np.asarray(image))
    x, y, width, height = face.box

    def crop(side: float, top: float, bottom: float) -> Image.Image:
        box = (
            x - side * width,
            y - top * height,
            x + (1 + side) * width,
            y + (1 + bottom) * height,
        )
        return image.crop(tuple(np.clip(box, 0, image.size * 2).round()))

    image.save(jpeg := io.BytesIO(), "JPEG", quality=60)
    return {
        "half size": image.resize((image.width // 2, image.height // 2), Image.Resampling.LANCZOS),
        "JPEG quality 60": Image.open(jpeg),
        "mirror image": ImageOps.mirror(image),
        "30° tilt": image.rotate(30, Image.Resampling.BICUBIC, expand=True),
        "passport crop (whole head)": crop(0.2, 0.35, 0.12),
        "face only (no hair or ears)": crop(0.05, 0.1, 0.03),
    }


def moves(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    image = Image.open(path).convert("RGB")
    changed = copies(image)
    ratings = facevalue.rate([image, *changed.values()], traits=TRAITS)[list(TRAITS)].to_numpy()
    yield from zip(changed, ratings[1:] - ratings[0], strict=True)
    aligned = align_face(np.asarray(image), find_faces(np.asarray(image))[0], SIZE)
    yield "the network in fp32", MODEL.predict(load_backbone("fp32")(aligned)) - ratings[0]


if __name__ == "__main__":
    for name, paths in {
        "London, smiling": sorted((omi.folder().parent / "london/smiling").glob("*.jpg")),
        "The paper's unedited faces": sorted((omi.folder() / "edits").glob("*_age_1.jpg")),
    }.items():
        faces = [dict(moves(path)) for path in paths]
        print(f"{name} ({len(faces)})")
        for change in faces[0]:
            print(f"  {change:30}{np.mean([abs(face[change]) / MODEL.sd for face in faces]):.3f}")
