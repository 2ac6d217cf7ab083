"""Decoding a photo to upright 8-bit sRGB pixels."""

import functools
import io
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from facevalue.errors import FacevalueError
from facevalue.photos.collect import PhotoLike, Source, one_source

MAX_PIXELS = 200_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "AVIF", "HEIF", "GIF")

pillow_heif.register_heif_opener()
if Image.MAX_IMAGE_PIXELS:  # Pillow's own limit lies below the largest phone cameras
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
warnings.filterwarnings("ignore", "(Possibly c|C)orrupt EXIF", UserWarning, "PIL")


class UnreadableError(FacevalueError):
    """The file holds no image that can be read. `reason` is the cause without the file's name."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name, self.reason = name, reason

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


@dataclass(frozen=True, eq=False)
class Photo:
    name: str
    pixels: np.ndarray  # [height, width, 3] uint8, sRGB, upright; do not write to it
    path: Path | None = None


def read_photo(photo: PhotoLike) -> Photo:
    """Read one photo, or raise `UnreadableError`."""
    source = photo if isinstance(photo, Source) else one_source(photo)
    try:
        return Photo(source.name, _pixels(source.content), source.path)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        reason = f"over the limit of {MAX_PIXELS // 10**6} megapixels; make it smaller"
    except UnidentifiedImageError:
        empty = source.path is not None and not source.path.stat().st_size
        reason = "the file is empty" if empty else "not an image in a format that facevalue reads"
    except Exception as error:  # on damaged files the decoders raise errors of every kind
        reason = getattr(error, "strerror", None) or f"cannot be decoded ({error})"
    raise UnreadableError(source.name, reason)


def _pixels(content: Path | bytes | Image.Image | np.ndarray) -> np.ndarray:
    if isinstance(content, np.ndarray):
        content = Image.fromarray(
            _eight_bit(content[..., 0] if content.shape[2:] == (1,) else content)
        )
    if isinstance(content, Image.Image):
        _check_size(content)
        return _srgb(ImageOps.exif_transpose(content))
    if isinstance(content, Path) and content.exists() and not content.is_file():
        raise ValueError("it is not a plain file")
    file = io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")
    with file, Image.open(file, formats=FORMATS) as image:
        _check_size(image)
        ImageOps.exif_transpose(image, in_place=True)
        return _srgb(image)


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not image.width * image.height:
        raise ValueError("it has no pixels")


def _eight_bit(array: np.ndarray) -> np.ndarray:
    """Floats run from 0 to 1, 16-bit values to 65,535, and other integers to 255."""
    if array.dtype == np.uint8:
        return array
    if array.ndim not in (2, 3):
        raise ValueError(f"an array must be height × width × channels, not {array.shape}")
    brightest = array.max()
    if array.dtype.kind in "fb" and brightest < 2:
        array = array * 255.0
    elif brightest > 256:
        array = array / 257.0
    return np.nan_to_num(array).round().clip(0, 255).astype(np.uint8)


def _srgb(image: Image.Image) -> np.ndarray:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_eight_bit(np.asarray(image)))
    alpha = None
    if image.has_transparency_data:
        image = image.convert("LA" if image.mode in ("L", "LA") else "RGBA")
        alpha = image.getchannel("A")
        image = image.convert(image.mode[:-1])
    elif image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if profile and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    return np.asarray(image)


@functools.lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """The transform from a profile; none if it is sRGB, or is broken, which viewers ignore too."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if mode == "RGB" and ImageCms.getProfileDescription(source).startswith("sRGB"):
            return None
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ImageCms.PyCMSError):
        return None
