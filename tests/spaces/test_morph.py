import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facevalue.photos.find import choose_face, refind_face
from facevalue.photos.read import Photo, read_photo
from facevalue.spaces import load_space
from facevalue.spaces.morph.atlas import lightness
from facevalue.spaces.morph.basis import BLOCKS, LENGTH, SMILE
from facevalue.spaces.morph.expression import Expression, find_expression
from facevalue.spaces.morph.head import Head
from facevalue.spaces.morph.mesh import LIPS, MOUTH, region_mask
from facevalue.spaces.morph.pose import find_pose
from facevalue.traits.features import face_features
from facevalue.traits.model import load_model

SPACE = load_space()


def encode(photo):
    photo = read_photo(photo)
    return SPACE.encode(photo, choose_face(photo))


def direction(portrait, *traits):
    features = face_features(portrait.pixels, portrait.face)
    return SPACE.directions(portrait, load_model(), traits, features, traits[1:])[0]


def smile(by):
    return by * np.eye(LENGTH)[SMILE]


def only(name, amount):
    step = np.zeros(LENGTH)
    step[BLOCKS[name]] = amount
    return step


def expression_in(picture):
    """As the landmark network sees it, which knows nothing of what was asked."""
    return find_expression(find_pose(refind_face(picture.pixels, picture.face).landmarks))


def mean_colour(picture, outline, grow):
    mask = region_mask(picture.face.landmarks, [outline], picture.pixels.shape, grow=grow)
    return picture.pixels[mask > 0].mean(axis=0)


@pytest.fixture(scope="module")
def portrait(examples):
    return encode(examples[0])


def test_a_tiny_step_makes_a_tiny_change(portrait):
    picture = SPACE.decode(portrait, 1e-4 * direction(portrait, "trustworthy"))
    change = abs(picture.pixels.astype(int) - portrait.pixels)
    assert change.mean() < 0.02
    assert change.max() < 25


def test_nothing_changes_away_from_the_head(examples):
    canvas = np.random.default_rng(0).integers(90, 160, (1400, 1600, 3), np.uint8)
    canvas[500:1012, 600:1112] = read_photo(examples[0]).pixels[::2, ::2]
    portrait = encode(canvas)
    step = sum(direction(portrait, trait) for trait in ("weight", "skin-color", "hair-color"))
    changed = (SPACE.decode(portrait, step).pixels != canvas).any(axis=2)
    assert changed[700:900, 780:930].mean() > 0.9
    changed[420:1180, 540:1170] = False
    assert not changed.any()


def test_a_photo_on_its_side_gets_the_same_edit(portrait):
    step = direction(portrait, "age") + smile(25)
    upright = SPACE.decode(portrait, step).pixels.astype(int)
    sideways = np.rot90(SPACE.decode(encode(np.rot90(portrait.pixels)), step).pixels, -1)
    assert abs(sideways - upright).mean() < 0.25 * abs(upright - portrait.pixels).mean()


def test_a_face_cut_by_the_photos_edge_is_edited(portrait):
    cut = encode(portrait.pixels[330:880, 260:740])
    picture = SPACE.decode(cut, direction(cut, "weight") + smile(30))
    assert picture.pixels.shape == cut.pixels.shape
    assert (picture.pixels != cut.pixels).any()


def test_a_small_copy_shows_the_same_edit(portrait):
    step = direction(portrait, "gender")
    small = SPACE.decode(portrait, step, 0.25).pixels
    full, unedited = (
        SPACE.decode(portrait, each).pixels.reshape(256, 4, 256, 4, 3).mean(axis=(1, 3))
        for each in (step, None)
    )
    assert abs(small - full).mean() < 0.19 * abs(full - unedited).mean()


def test_strain_grows_with_the_step(portrait):
    step = direction(portrait, "dominant", "age")
    strains = [SPACE.strain(portrait, gain * step) for gain in (0, 0.2, 0.5, 30)]
    assert strains[0] == 0 < strains[1] < strains[2] < 1 < strains[3]


def test_holding_skin_colour_takes_it_out_of_a_direction(portrait):
    raw, held = direction(portrait, "privileged"), direction(portrait, "privileged", "skin-color")
    assert raw[BLOCKS["tone"]].mean() > 2 * abs(held[BLOCKS["tone"]].mean())


@settings(max_examples=200, derandomize=True)
@given(st.floats(5, 95), st.floats(0, 0.08), st.floats(-500, 500), st.floats(0, 50))
def test_expression_moves_one_way_and_stays_within_what_faces_do(start, gap, by, more):
    before = Expression(start, gap)
    after, further = before.moved(by), before.moved(by + more)
    assert min(start, 21) - 2 <= after.smile <= further.smile + 1e-9 <= max(start, 86) + 2.1
    assert 0 <= after.gap <= further.gap + 1e-9 <= max(1.3 * gap, 0.065)


@pytest.mark.parametrize("name", ["001_03", "004_03"])
def test_closed_lips_part_on_teeth(data, name):
    portrait = encode(data / "london" / "neutral" / f"{name}.jpg")
    picture = SPACE.decode(portrait, smile(60))
    assert portrait.expression.gap < 0.004
    assert expression_in(picture).gap > 0.025
    teeth, lips = mean_colour(picture, MOUTH, -6), mean_colour(SPACE.decode(portrait), LIPS, -2)
    assert teeth[1] > 1.2 * lips[1]


@pytest.mark.parametrize("stimulus", [5, 14, 18])
def test_a_smile_closes_and_leaves_no_teeth(data, stimulus):
    portrait = encode(data / "omi" / "images" / f"{stimulus}.jpg")
    picture = SPACE.decode(portrait, smile(-50))
    assert portrait.expression.gap > 0.02
    assert expression_in(picture).gap < 0.005
    assert mean_colour(picture, MOUTH, 2)[1] < mean_colour(picture, LIPS, -2)[1]


def test_a_face_with_no_smile_is_not_pinched_by_losing_one(data):
    portrait = encode(data / "london" / "neutral" / "001_03.jpg")
    before, after = (SPACE.decode(portrait, smile(by)).face.landmarks for by in (0, -500))
    assert np.ptp(after[LIPS, 0]) > 0.9 * np.ptp(before[LIPS, 0])


def test_glasses_are_found_and_stay_rigid(data):
    wearer, other = (encode(data / "omi" / "images" / f"{number}.jpg") for number in (3, 4))
    assert [Head(each.pixels, each.face).glasses for each in (wearer, other)] == [1, 0]
    rim = [168, 193, 417, 117, 118, 119, 346, 347, 348, 156, 383]

    def bending(portrait):
        start = portrait.face.landmarks[rim]
        moved = SPACE.decode(portrait, direction(other, "weight") + smile(-30)).face.landmarks[rim]
        return np.linalg.lstsq(np.column_stack([start, np.ones(len(rim))]), moved[:, :2])[1].sum()

    assert bending(wearer) < bending(other) / 4


def test_hair_is_recoloured_without_the_background(data):
    portrait = encode(data / "london" / "neutral" / "001_03.jpg")
    step = only("hair", 0.6)
    before, after = lightness(portrait.pixels), lightness(SPACE.decode(portrait, step).pixels)
    crown = np.s_[250:400, 450:900]
    assert after[crown][before[crown] < 60].mean() > 1.3 * before[crown][before[crown] < 60].mean()
    assert (after.astype(int) - before)[before > 200].mean() < 0.3


def test_a_grey_photo_stays_grey(portrait):
    grey = np.dstack([lightness(portrait.pixels)] * 3)
    portrait = SPACE.encode(Photo("grey", grey), portrait.face)
    pixels = SPACE.decode(portrait, direction(portrait, "age") + smile(50)).pixels
    assert np.ptp(pixels, axis=2).max() == 0


def test_the_neck_widens_up_to_a_limit_and_leaves_the_features_alone(data):
    portrait = encode(data / "london" / "neutral" / "004_03.jpg")
    chin = round(portrait.face.landmarks[152, 1])
    pictures = [SPACE.decode(portrait, only("neck", by)).pixels for by in (-0.02, 0, 0.02, 1, 9)]
    widths = [(each[chin - 10, :, 0] > 1.08 * each[chin - 10, :, 2]).sum() for each in pictures]
    assert widths[0] + 15 < widths[1] < widths[2] - 15
    assert widths[3] == pytest.approx(widths[4], abs=1)
    mouth = region_mask(portrait.face.landmarks, [LIPS], portrait.pixels.shape, grow=-12) > 0
    assert abs(pictures[4].astype(int) - pictures[1])[mouth].mean() < 1


@pytest.mark.parametrize("name", ["001_03", "042_03"])
def test_mottling_changes_how_even_the_skin_is_and_not_its_colour(data, name):
    portrait = encode(data / "london" / "neutral" / f"{name}.jpg")
    cheeks = [[117, 118, 101, 205, 187, 123], [346, 347, 330, 425, 411, 352]]
    skin = region_mask(portrait.face.landmarks, cheeks, portrait.pixels.shape) > 0
    even, own, blotchy = (
        np.log(SPACE.decode(portrait, only("mottling", by)).pixels[skin] + 10.0)
        for by in (-2, 0, 2)
    )
    assert np.std(even @ (1, -1, 0)) < np.std(own @ (1, -1, 0)) < np.std(blotchy @ (1, -1, 0))
    assert blotchy.mean(axis=0) == pytest.approx(even.mean(axis=0), abs=0.03)
