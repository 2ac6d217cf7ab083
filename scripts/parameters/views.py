"""The same face as users' photos would show it: mirrored, cropped, tilted, small, compressed."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from facevalue.photos.face import Face


def mirrored(image: Image.Image) -> Image.Image:
    return ImageOps.mirror(image)


def resized(image: Image.Image, scale: float) -> Image.Image:
    size = (round(image.width * scale), round(image.height * scale))
    return image.resize(size, Image.Resampling.LANCZOS)


def compressed(image: Image.Image, quality: int) -> Image.Image:
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file).convert("RGB")


def tilted(
    image: Image.Image, degrees: float, *, fill: int = 0, expand: bool = True
) -> Image.Image:
    return image.rotate(degrees, Image.Resampling.BILINEAR, expand, fillcolor=(fill,) * 3)


def cropped(image: Image.Image, face: Face, side: float, top: float, bottom: float) -> Image.Image:
    """Margins around the landmarks, as shares of their box."""
    x, y, width, height = face.box
    box = (x - side * width, y - top * height, x + (1 + side) * width, y + (1 + bottom) * height)
    return image.crop(tuple(np.clip(box, 0, image.size * 2).round()))


def training_views(image: Image.Image, face: Face, seed: int) -> list[Image.Image]:
    """Five copies that people would rate much as they rate the original."""
    random = np.random.default_rng(seed)
    between = random.uniform

    def passport() -> Image.Image:
        room = between(0, 1)
        top = 0.05 + 0.3 * np.clip(room + between(-0.3, 0.5), 0, 1)
        return cropped(image, face, 0.02 + 0.24 * room, top, between(0.02, 0.15))

    def worn(view: Image.Image) -> Image.Image:
        return compressed(resized(view, between(0.22, 0.6)), int(between(40, 90)))

    half = image.reduce(2)
    relit = ImageEnhance.Brightness(half).enhance(between(0.88, 1.12))
    relit = ImageEnhance.Contrast(relit).enhance(between(0.85, 1.1))
    angle, fill = random.choice([-1, 1]) * between(10, 40), int(random.choice([0, 128, 255]))
    return [
        mirrored(image),
        passport(),
        worn(mirrored(passport())),
        tilted(half, angle, fill=fill, expand=bool(random.integers(2))),
        worn(mirrored(resized(relit, 2).filter(ImageFilter.GaussianBlur(between(0, 2.5))))),
    ]
