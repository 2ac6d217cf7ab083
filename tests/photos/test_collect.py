from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facevalue import FacevalueError, PhotoList, UsageError
from facevalue.photos.collect import collect


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def touch(*names):
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).touch()

    return touch


def names(photos):
    return [source.name for source in collect(photos)]


def test_folders_give_their_photos_in_natural_order(make):
    photos = ["p/2.JPG", "p/10.jpeg", "p/sub/2.JPG", "p/é, 顔.heic"]
    make(*photos, "p/.DS_Store", "p/._2.JPG", "p/Thumbs.db", "p/2.tem", "p/__MACOSX/a.jpg")
    Path("p/sub/loop").symlink_to("..")
    assert names("p") == photos


def test_images_and_arrays_are_named_by_place(make):
    make("a.jpg")
    assert names([Image.new("RGB", (4, 4)), "a.jpg", np.zeros((4, 4, 3))]) == [
        *("image-1", "a.jpg", "image-3")
    ]
    assert len(collect(np.zeros((5, 4, 4, 3)))) == 5
    assert len(collect(np.zeros((4, 4, 3)))) == 1


def test_a_list_as_windows_saves_it(make):
    Path("list.txt").write_bytes("\ufeffa b.jpg\r\n\r\né.png\r\n".encode())
    assert names(PhotoList("list.txt")) == ["a b.jpg", "é.png"]


def test_nothing_to_read_is_an_error(make):
    make("p/notes.txt")
    with pytest.raises(FacevalueError, match="no photos were found in p"):
        collect("p")
    with pytest.raises(UsageError, match="'typo' does not exist"):
        collect(["p", "typo"])
