import io
import json
import struct
from xml.etree import ElementTree

import imageio_ffmpeg
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from facevalue import FacevalueError, UsageError, inspect
from facevalue.photos.provenance import SOURCE_TYPES, Provenance
from facevalue.photos.write import (
    IMAGE_SUFFIXES,
    as_image,
    encode_image,
    save_animation,
    save_image,
    save_svg,
)

MADE = Provenance("edited", "edit", {"source": "Zoë <&> 顔.jpg", "shift": {"dominant": 1.5}})
IPTC = "http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia"
PIXELS = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


def flat(colour, size=(65, 47)):
    return np.asarray(Image.new("RGB", size, colour))


@pytest.mark.parametrize("suffix", [*IMAGE_SUFFIXES, ".PNG"])
def test_pillow_finds_the_source_type_where_each_format_keeps_it(tmp_path, suffix):
    path = tmp_path / f"face{suffix}"
    save_image(PIXELS, path, MADE)
    with Image.open(path) as image:
        assert IPTC.encode() in image.info["xmp"]
        if image.format != "JPEG":
            assert np.array_equal(image, PIXELS)
    assert inspect(path).provenance == MADE


@pytest.mark.parametrize("suffix", IMAGE_SUFFIXES)
def test_nothing_of_a_sources_metadata_is_carried_over(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x010F] = "SecretCamera"
    exif.get_ifd(0x8825)[2] = (51.0, 30.0, 0.0)
    Image.fromarray(PIXELS).save(tmp_path / "in.jpg", exif=exif, comment="SecretComment")
    with Image.open(tmp_path / "in.jpg") as source:
        save_image(source, tmp_path / f"out{suffix}", MADE)
    assert b"Secret" not in (tmp_path / f"out{suffix}").read_bytes()
    with Image.open(tmp_path / f"out{suffix}") as image:
        assert not image.getexif().get_ifd(0x8825)


def test_a_gif_bounces_and_keeps_its_colours(tmp_path):
    colours = [(200, 0, 0), (0, 200, 0), (0, 0, 200)]
    save_animation([flat(each) for each in colours], tmp_path / "a.gif", MADE, bounce=True)
    with Image.open(tmp_path / "a.gif") as gif:
        shown = [frame.convert("RGB").getpixel((5, 5)) for frame in ImageSequence.Iterator(gif)]
    assert shown == [*colours, colours[1]]
    assert inspect(tmp_path / "a.gif").provenance == MADE


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_an_mp4_of_odd_size_plays_in_true_colour_and_ends_in_the_xmp_box(tmp_path):
    path = tmp_path / "-a b.mp4"
    save_animation([flat((200, 150, 120))] * 3, path, MADE)
    about, *frames = imageio_ffmpeg.read_frames(str(path))
    assert (about["size"], len(frames)) == ((64, 46), 3)
    assert np.allclose(list(frames[0][:3]), (200, 150, 120), atol=4)

    content, start = path.read_bytes(), 0
    while start < len(content):
        size, kind = struct.unpack_from(">I4s", content, start)
        start += size
    assert (start, kind) == (len(content), b"uuid")
    assert inspect(path).provenance == MADE


def test_an_svg_stays_well_formed(tmp_path):
    svg = '<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><circle r="1"/></svg>'
    save_svg(svg, tmp_path / "a.svg", MADE)
    tags = [child.tag.split("}")[1] for child in ElementTree.parse(tmp_path / "a.svg").getroot()]
    assert tags == ["metadata", "circle"]
    assert inspect(tmp_path / "a.svg").provenance == MADE


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.sampled_from(list(SOURCE_TYPES)), st.text() | st.just("</x:xmpmeta>]]>\udcff"))
def test_any_text_survives_in_a_recipe(kind, text):
    made = Provenance(kind, "edit", {text: [text]})
    found = inspect(encode_image(PIXELS, ".png", made))
    assert (found.provenance, found.source_type) == (made, SOURCE_TYPES[kind])


def test_a_returned_image_can_be_inspected():
    assert inspect(as_image(PIXELS, MADE)).provenance == MADE


def test_a_recipe_keeps_only_the_name_of_a_path(tmp_path):
    made = Provenance("edited", "edit", {"model": tmp_path / "warm.npz", "gain": np.float32(2)})
    assert inspect(as_image(PIXELS, made)).provenance.recipe == {"model": "warm.npz", "gain": 2}


def test_another_programs_source_type_is_read():
    packet = (
        b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><Description'
        b' xmlns:e="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"'
        b' e:DigitalSourceType="http://cv.iptc.org/newscodes/digitalsourcetype/digitalCapture"/>'
        b"</x:xmpmeta>"
    )
    file = io.BytesIO()
    Image.fromarray(PIXELS).save(file, "JPEG", xmp=packet)
    found = inspect(file.getvalue())
    assert (found.source_type, found.provenance) == ("digitalCapture", None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(b'"format": 1', b'"format": 9', "newer"), (b'"kind"', b"<kind>", "damaged")],
)
def test_a_recipe_that_cannot_be_read_says_why(old, new, message):
    with pytest.raises(FacevalueError, match=message):
        inspect(encode_image(PIXELS, ".jpg", MADE).replace(old, new))


def test_a_format_that_cannot_carry_provenance_is_refused(tmp_path):
    with pytest.raises(UsageError, match="must end in"):
        save_image(PIXELS, tmp_path / "face.bmp", MADE)
    assert not list(tmp_path.iterdir())


def test_the_inspect_command(tmp_path, cli):
    save_image(PIXELS, tmp_path / "made.png", MADE)
    shown = cli("inspect", tmp_path / "made.png").output
    assert "compositeWithTrainedAlgorithmicMedia" in shown
    assert 'shift: {"dominant": 1.5}' in shown
    record = json.loads(cli("inspect", tmp_path / "made.png", "--json").output)
    assert record["provenance"]["recipe"] == MADE.recipe

    Image.fromarray(PIXELS).save(tmp_path / "plain.png")
    assert "No record" in cli("inspect", tmp_path / "plain.png").output
    assert cli("inspect", tmp_path / "absent.png").exit_code == 2
    assert cli("inspect", tmp_path).exit_code == 2
