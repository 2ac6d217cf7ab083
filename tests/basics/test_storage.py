import csv

import numpy as np
import pandas as pd
import pytest

from facevalue import FacevalueError, UsageError
from facevalue.archive import load_archive, save_archive
from facevalue.files import atomic, refuse_overwrite
from facevalue.tables import to_frame, write_rows, write_table

COLUMNS = {"file": str, "=trait": str, "face": int, "rating": float}
ROWS = [
    {"file": "-a, é.jpg", "=trait": "@SUM(A1)", "face": 1, "rating": -1.5},
    {"file": "顔\r.jpg"},
]


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")

    def fail():
        with atomic(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_an_input_is_known_under_another_name(tmp_path):
    (tmp_path / "a").touch()
    (tmp_path / "b").symlink_to("a")
    with pytest.raises(UsageError, match="one of the inputs"):
        refuse_overwrite(tmp_path / "b", [tmp_path / "a"])


@pytest.mark.parametrize("streamed", [True, False])
def test_text_stays_text_and_numbers_stay_numbers(tmp_path, streamed):
    for path in (tmp_path / "a.csv", tmp_path / "a.parquet"):
        if streamed:
            write_rows(ROWS, COLUMNS, path)
        else:
            write_table(to_frame(ROWS, COLUMNS), path)
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [
            ["file", "'=trait", "face", "rating"],
            ["./-a, é.jpg", "'@SUM(A1)", "1", "-1.5"],
            ["顔\n.jpg", "", "", ""],
        ]
    assert pd.read_parquet(tmp_path / "a.parquet").iloc[0].to_dict() == ROWS[0]


def test_an_archive_of_another_kind_or_a_newer_format_is_refused(tmp_path):
    save_archive(tmp_path / "a", "model", {}, version=2)
    with pytest.raises(FacevalueError, match="upgrade facevalue"):
        load_archive(tmp_path / "a", "model")
    with pytest.raises(FacevalueError, match="holds a model, not a study"):
        load_archive(tmp_path / "a", "study")


def test_a_damaged_archive_is_refused_or_whole(tmp_path):
    save_archive(path := tmp_path / "a", "model", {"x": np.arange(50.0)}, {"n": 1})
    whole, refused = path.read_bytes(), 0
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x11]) + whole[place + 1 :])
        try:
            archive = load_archive(path, "model")
        except FacevalueError:
            refused += 1
        else:
            assert archive.info == {"n": 1}
            assert all((array == np.arange(50)).all() for array in archive.arrays.values())
    assert refused > len(whole) / 2
