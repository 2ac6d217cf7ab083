"""Writing images, animations and drawings, each with its provenance and no other metadata."""

import io
import re
import struct
import subprocess
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, PngImagePlugin

from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath, atomic
from facevalue.photos.provenance import Provenance

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff")
ANIMATION_SUFFIXES = (".gif", ".mp4")

Pixels = np.ndarray | Image.Image  # arrays are [height, width, 3] uint8

_LONGEST_SIDE = {".webp": 16_383, ".jpg": 65_500, ".jpeg": 65_500}
_LONGEST_GIF_SIDE, _LONGEST_MP4_SIDE = 1024, 2160
_TIFF_XMP_TAG = 700
# From part 3 of the XMP specification, "Storage in files".
_GIF_XMP_START = b"\x21\xff\x0bXMP DataXMP"
_GIF_XMP_END = b"\x01" + bytes(range(255, -1, -1)) + b"\x00"
_MP4_XMP_BOX = b"uuid" + bytes.fromhex("BE7ACFCB97A942E89C71999491E3AFAC")


def check_suffix(path: StrPath, suffixes: Sequence[str] = IMAGE_SUFFIXES) -> str:
    """The path's suffix in lower case, which must be one of these. Call it before long work."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        raise UsageError(f"cannot write {path}: its name must end in one of {', '.join(suffixes)}")
    return suffix


def save_image(pixels: Pixels, path: StrPath, provenance: Provenance, *, quality: int = 95) -> None:
    """Write a PNG, JPEG, WebP or TIFF. Only JPEG is lossy, and takes `quality`."""
    _save(encode_image(pixels, check_suffix(path), provenance, quality=quality), path)


def encode_image(
    pixels: Pixels, suffix: str, provenance: Provenance, *, quality: int = 95
) -> bytes:
    """The bytes that `save_image` writes to a file with this suffix."""
    image, packet = _bare(pixels), provenance.packet()
    if max(image.size) > _LONGEST_SIDE.get(suffix, np.inf):
        raise UsageError(f"{image.width} × {image.height} is too large for {suffix}; write a .png")
    options: dict[str, Any]
    if suffix == ".png":
        text = PngImagePlugin.PngInfo()
        text.add_itxt("XML:com.adobe.xmp", packet)
        # On photos, run lengths compress as well as a full search, in a fraction of the time.
        options = {"pnginfo": text, "compress_level": 1, "compress_type": zlib.Z_RLE}
    elif suffix == ".webp":
        options = {"xmp": packet, "lossless": True, "method": 1, "quality": 25}
    elif suffix in (".tif", ".tiff"):
        options = {"tiffinfo": {_TIFF_XMP_TAG: packet}, "dpi": (72, 72)}
    else:
        options = {"xmp": packet, "quality": quality, "subsampling": 0 if quality >= 90 else 2}
    file = io.BytesIO()
    image.save(file, Image.registered_extensions()[suffix], **options)
    return file.getvalue()


def as_image(pixels: Pixels, provenance: Provenance) -> Image.Image:
    """A PIL image to hand to a caller, with the provenance in `info["xmp"]`."""
    image = _bare(pixels)
    image.info["xmp"] = provenance.packet()
    return image


def save_animation(
    frames: Sequence[Pixels],
    path: StrPath,
    provenance: Provenance,
    *,
    fps: float = 12,
    bounce: bool = False,
) -> None:
    """Write a looping GIF or an MP4. With `bounce`, it plays forwards and then backwards.

    Large frames are reduced, to 1024 px for a GIF and 2160 px for an MP4.
    """
    if check_suffix(path, ANIMATION_SUFFIXES) == ".gif":
        _save(encode_gif(frames, provenance, fps=fps, bounce=bounce), path)
    else:
        images = _reduced(frames, _LONGEST_MP4_SIDE)
        _save_mp4(_in_order(images, bounce), path, fps, provenance.packet())


def encode_gif(
    frames: Sequence[Pixels], provenance: Provenance, *, fps: float = 12, bounce: bool = False
) -> bytes:
    """The bytes that `save_animation` writes to a GIF."""
    images = _reduced(frames, _LONGEST_GIF_SIDE)
    # One palette for all frames, or the parts that stand still would flicker.
    samples = [np.asarray(image.resize((160, 160), Image.Resampling.NEAREST)) for image in images]
    palette = Image.fromarray(np.vstack(samples)).quantize(255, Image.Quantize.MEDIANCUT)
    first, *rest = _in_order([image.quantize(palette=palette) for image in images], bounce)
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=1000 / fps, loop=0)
    body, trailer = file.getvalue()[:-1], file.getvalue()[-1:]
    return body + _GIF_XMP_START + provenance.packet() + _GIF_XMP_END + trailer


def save_svg(svg: str, path: StrPath, provenance: Provenance) -> None:
    check_suffix(path, (".svg",))
    _save(stamp_svg(svg, provenance).encode(), path)


def stamp_svg(svg: str, provenance: Provenance) -> str:
    """The drawing with the provenance as its first element."""
    metadata = f"<metadata>{provenance.xml()}</metadata>"
    return re.sub(r"<svg\b[^>]*>", lambda tag: tag[0] + metadata, svg, count=1)


def _bare(pixels: Pixels) -> Image.Image:
    """An image of the pixels alone: Pillow would pass on some of what a source's file said."""
    if not isinstance(pixels, Image.Image):
        return Image.fromarray(pixels)
    copy = pixels.convert("RGB")
    copy.info = {}
    return copy


def _save(content: bytes, path: StrPath) -> None:
    with atomic(path) as draft:
        draft.write_bytes(content)


def _reduced(frames: Sequence[Pixels], longest_side: int) -> list[Image.Image]:
    images = [_bare(frame) for frame in frames]
    for image in images:
        image.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    return images


def _in_order(images: list[Image.Image], bounce: bool) -> list[Image.Image]:
    return images + images[-2:0:-1] if bounce else images


def _save_mp4(images: list[Image.Image], path: StrPath, fps: float, packet: bytes) -> None:
    import imageio_ffmpeg

    width, height = images[0].size
    with atomic(path) as draft:
        command = [
            *(imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-f", "rawvideo"),
            *("-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-r", str(fps), "-i", "-"),
            # Browsers and slide programs play only 4:2:0, which needs even sides.
            *("-vf", "crop=trunc(iw/2)*2:trunc(ih/2)*2:0:0,scale=out_color_matrix=bt709"),
            *("-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"),
            *("-c:v", "libx264", "-crf", "16", "-preset", "fast", "-pix_fmt", "yuv420p"),
            *("-movflags", "+faststart", str(draft)),
        ]
        video = b"".join(image.tobytes() for image in images)
        done = subprocess.run(command, input=video, capture_output=True, check=False)
        if done.returncode:
            raise FacevalueError(f"could not write {path}: {done.stderr.decode(errors='replace')}")
        with draft.open("ab") as file:
            file.write(struct.pack(">I", 4 + len(_MP4_XMP_BOX) + len(packet)))
            file.write(_MP4_XMP_BOX + packet)
