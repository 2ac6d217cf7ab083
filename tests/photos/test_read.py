import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from facevalue.photos.read import UnreadableError, read_photo


@pytest.fixture(scope="module")
def image(examples):
    return Image.open(examples[0]).resize((256, 256)).crop((16, 0, 240, 256))


def gap(photo, expected):
    return np.abs(read_photo(photo).pixels.astype(int) - np.asarray(expected)).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "HEIF", "AVIF"])
def test_every_format_is_read_whatever_its_extension(image, tmp_path, kind):
    image.save(tmp_path / "photo.JPG", kind, **({} if kind == "TIFF" else {"quality": 95}))
    assert gap(tmp_path / "photo.JPG", image) < 2.5


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientations_come_out_upright(image, tmp_path, orientation, suffix):
    flat = np.asarray(image)
    across = flat.swapaxes(0, 1)
    stored = [flat, flat[:, ::-1], flat[::-1, ::-1], flat[::-1]]
    stored += [across, across[::-1], across[::-1, ::-1], across[:, ::-1]]
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored[orientation - 1]).save(path := tmp_path / f"a.{suffix}", exif=exif)
    assert gap(path, image) < 4
    with Image.open(path) as opened:
        assert gap(opened, image) < 4


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparent_is_white(tmp_path, mode):
    clear = Image.new(mode, (8, 8), 0)
    clear.save(tmp_path / "a.png", **({"transparency": 0} if mode == "P" else {}))
    assert (read_photo(tmp_path / "a.png").pixels == 255).all()


def test_cmyk(image, tmp_path):
    image.convert("CMYK").save(tmp_path / "a.jpg", quality=95)
    assert gap(tmp_path / "a.jpg", image) < 2.5


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bits(image, tmp_path, suffix):
    from facevalue.photos.opencv import cv2

    deep = np.asarray(image).astype(np.uint16) * 257
    cv2.imwrite(str(tmp_path / f"colour.{suffix}"), deep[..., ::-1])
    cv2.imwrite(str(tmp_path / f"grey.{suffix}"), deep[..., 1])
    assert gap(tmp_path / f"colour.{suffix}", image) == 0
    assert gap(tmp_path / f"grey.{suffix}", np.asarray(image)[..., [1, 1, 1]]) == 0


def test_a_colour_profile_is_applied(image, tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # The same profile under another name, with its red and green primaries exchanged.
    swapped = srgb.replace(b"rXYZ", b"temp").replace(b"gXYZ", b"rXYZ").replace(b"temp", b"gXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "Swap".encode("utf-16-be"))
    Image.fromarray(np.asarray(image)[..., [1, 0, 2]]).save(tmp_path / "a.png", icc_profile=swapped)
    assert gap(tmp_path / "a.png", image) < 0.5


def test_arrays_of_every_common_type(image):
    pixels = np.asarray(image)
    opaque = np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])
    for array in (pixels / 255, pixels * 1.0, pixels.astype(int), pixels * np.uint16(257), opaque):
        assert gap(array, image) == 0
    grey = ImageOps.grayscale(image)
    assert gap(np.asarray(grey)[..., None], grey.convert("RGB")) == 0


@pytest.mark.parametrize(
    ("keep", "reason"), [(0, "empty"), (1, "not an image"), (5000, "truncated")]
)
def test_a_broken_file_names_its_fault(examples, tmp_path, keep, reason):
    (tmp_path / "a.jpg").write_bytes(examples[0].read_bytes()[:keep])
    with pytest.raises(UnreadableError, match=rf"a\.jpg: .*{reason}"):
        read_photo(tmp_path / "a.jpg")


@pytest.mark.parametrize("side", [14_200, 60_000])
def test_a_huge_image_is_refused_from_its_header(tmp_path, recwarn, side):
    Image.new("L", (1, 1)).save(path := tmp_path / "a.png")
    png = bytearray(path.read_bytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    path.write_bytes(png)
    with pytest.raises(UnreadableError, match="200 megapixels"):
        read_photo(path)
