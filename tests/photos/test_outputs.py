import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facevalue import UsageError
from facevalue.photos.collect import Source, collect
from facevalue.photos.outputs import name_outputs, without_earlier_results
from facevalue.photos.provenance import Provenance
from facevalue.photos.write import save_image


def stems(names, folder, **options):
    return [stem for _, stem in name_outputs([Source(n, b"") for n in names], folder, **options)]


def test_names_are_kept_where_they_are_free(tmp_path):
    assert stems(["a/Zoë, 顔.jpg", "b.c.JPG"], tmp_path) == ["Zoë, 顔", "b.c"]


def test_one_name_in_two_folders_cases_or_formats(tmp_path):
    names = ["x/a.jpg", "y/a.jpg", "A.png", "a-2.jpg"]
    assert stems(names, tmp_path) == ["a", "a-2", "A-3", "a-2-2"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("aA-2_é\u0301e", min_size=1, max_size=4), max_size=30))
def test_no_two_files_are_one_on_a_mac(tmp_path_factory, names):
    endings = [".png", "_2.png"]
    found = stems(
        [f"{name}.jpg" for name in names], tmp_path_factory.getbasetemp(), endings=endings
    )
    files = {unicodedata.normalize("NFD", s + e).lower() for s in found for e in endings}
    assert len(files) == 2 * len(names)


def test_an_input_is_never_replaced_even_through_a_link(tmp_path):
    (tmp_path / "out").mkdir()
    for name in ("out/a.png", "b.png"):
        (tmp_path / name).write_bytes(b"x")
    (tmp_path / "out/b.png").symlink_to(tmp_path / "b.png")
    named = name_outputs(collect([tmp_path / "out/a.png", tmp_path / "b.png"]), tmp_path / "out")
    assert [stem for _, stem in named] == ["a-2", "b-2"]


def test_a_long_name_leaves_room_for_its_ending(tmp_path):
    for stem in stems(["顔" * 83 + ".jpg"] * 2, tmp_path, endings=["_dominant+1.png"]):
        (tmp_path / f"{stem}_dominant+1.png").touch(exist_ok=False)


@pytest.mark.parametrize("name", ["out.png", "out.bmp", "notes"])
def test_a_file_is_no_folder(tmp_path, name):
    (tmp_path / "notes").touch()
    with pytest.raises(UsageError, match="need a folder"):
        stems(["a.jpg"], tmp_path / name)


def test_earlier_results_are_left_out_and_a_sets_own_manifest_is_kept(tmp_path):
    pixels = np.zeros((4, 4, 3), np.uint8)
    save_image(pixels, tmp_path / "face.png", Provenance("generated", "generate"))
    save_image(pixels, tmp_path / "out/face.png", Provenance("aligned", "align"))
    kept = without_earlier_results(collect(tmp_path), tmp_path / "out", "align")
    assert [source.path for source in kept] == [tmp_path / "face.png"]

    for manifest in ("file,source\nface.png,x\n", "participant,age\nAda,36\n"):
        (tmp_path / "manifest.csv").write_text(manifest)
        with pytest.raises(UsageError, match="another folder"):
            without_earlier_results(collect(tmp_path / "out"), tmp_path, "align")
