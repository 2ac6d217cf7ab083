"""Pictures as the page takes them."""

import base64
import io
import re
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import Response
from PIL import Image

STAGE = 1280  # pixels: the longest side of a picture on the page
_PORTRAIT = 448


def jpeg(image: Image.Image, size: int = STAGE) -> bytes:
    """For showing. An image that the product made keeps its provenance."""
    small = image.convert("RGB")
    small.thumbnail((size, size), Image.Resampling.LANCZOS)
    file = io.BytesIO()
    small.save(file, "JPEG", quality=90, xmp=image.info.get("xmp"))
    return file.getvalue()


def data_url(image: Image.Image, size: int = STAGE) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg(image, size)).decode()


def portrait(photo: Image.Image, x: float, y: float, width: float, height: float) -> str:
    """A square around a face's box, moved and shrunk to stay inside the photo."""
    side = min(1.6 * max(width, height), *photo.size)
    left = min(max(x + (width - side) / 2, 0), photo.width - side)
    top = min(max(y + 0.42 * height - side / 2, 0), photo.height - side)
    box = (left, top, left + side, top + side)
    return data_url(photo.resize((_PORTRAIT, _PORTRAIT), Image.Resampling.LANCZOS, box, 3))


def file_stem(name: str) -> str:
    """A photo's name, safe as the start of a file's name on any system."""
    return re.sub(r"[^\w+=. -]", "_", PurePosixPath(name).stem)[:80].strip(". ") or "face"


def download(content: bytes, name: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name)}"
    return Response(content, media_type=media_type, headers={"content-disposition": disposition})
