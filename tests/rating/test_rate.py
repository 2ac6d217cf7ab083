import io
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageFilter

import facevalue
from facevalue.traits.names import FACTORS, SENSITIVE, TRAITS

FIRST = ["file", "face", "status", "notes", "x", "y", "width", "height"]
SHOWN = [trait for trait in TRAITS + FACTORS if trait not in SENSITIVE]


def in_sd(table):
    model = facevalue.load_model().select(SHOWN)
    return table[SHOWN].to_numpy() / model.sd


@pytest.fixture
def folder(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (photos := tmp_path / "photos").mkdir()
    shutil.copy(examples[0], photos / "a, é 顔.jpg")
    Image.new("RGB", (300, 200), "teal").save(photos / "blank.png")
    (photos / "empty.jpg").touch()
    pair = np.hstack([np.asarray(Image.open(path).reduce(2)) for path in examples[:2]])
    Image.fromarray(pair).save(photos / "pair.png")
    return "photos"


def test_every_file_keeps_a_row(cli, folder):
    result = cli("rate", folder)
    table = pd.read_csv(io.StringIO(result.stdout))
    assert result.exit_code == 0
    assert list(table) == FIRST + SHOWN
    assert table["file"][0] == "photos/a, é 顔.jpg"
    assert list(table["status"]) == ["ok", "no-face", "unreadable", "ok", "ok"]
    assert table.loc[1:2, ["face", "x", *SHOWN]].isna().all(axis=None)
    assert list(table["face"][3:]) == [1, 2]
    assert table["x"][3] < 512 < table["x"][4]
    assert "Rated 3 faces; 1 no-face; 1 unreadable" in result.stderr


def test_the_command_and_the_function_write_the_same(cli, folder, tmp_path):
    assert cli("rate", folder, "-o", "command.csv", "--plot", "plot.png").exit_code == 0
    table = facevalue.rate(folder, "function.csv")
    assert (tmp_path / "command.csv").read_bytes() == (tmp_path / "function.csv").read_bytes()
    assert table.attrs["error"] == facevalue.expected_error()[SHOWN].to_dict()
    assert np.asarray(Image.open("plot.png")).std() > 20


def test_a_face_gets_the_same_numbers_in_any_form_and_company(examples):
    image = Image.open(examples[0])
    alone = facevalue.rate(examples[0])
    together = facevalue.rate([examples[1], image, np.asarray(image), examples[0]])
    assert (in_sd(together)[1:] == in_sd(alone)).all()


def test_one_thread_gives_the_same_table(cli, examples):
    command = [sys.executable, "-m", "facevalue", "rate", examples[0]]
    single = subprocess.run(
        command, capture_output=True, env=os.environ | {"FACEVALUE_THREADS": "1"}
    )
    assert single.stdout.decode() == cli("rate", examples[0]).stdout
    assert single.stderr == b""


def test_copies_are_rated_like_the_original(examples):
    for path in examples:
        image = Image.open(path)
        copies = [image.reduce(2), image.rotate(90), image.transpose(0), image.convert("CMYK")]
        scores = in_sd(facevalue.rate([image, *copies]))
        assert np.abs(scores[1:] - scores[0]).mean(axis=1).max() < 0.15


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda image: image.convert("L"), "greyscale"),
        (lambda image: image.point(lambda level: level // 4), "underexposed"),
        (lambda image: image.reduce(10), "small face"),
        (lambda image: image.filter(ImageFilter.GaussianBlur(10)), "blurred"),
        (lambda image: image.rotate(90), "rotated"),
        (lambda image: image.crop((350, 0, 1024, 1024)), "cut off"),
    ],
)
def test_a_poor_photo_is_rated_with_a_note(examples, change, note):
    image = Image.open(examples[0])
    table = facevalue.rate([image, change(image)])
    assert list(table["status"]) == ["ok", "ok"]
    assert table["notes"][0] == ""
    assert note in table["notes"][1]


def test_sensitive_traits_appear_only_when_asked_for(examples):
    assert list(facevalue.rate(examples[0], traits="all"))[8:] == [*TRAITS, *FACTORS]
    assert list(facevalue.rate(examples[0], traits="Gay, skin_color"))[8:] == ["gay", "skin-color"]


def test_a_saved_model_rates_its_own_traits(examples, tmp_path):
    replace(facevalue.load_model().select(["happy"]), traits=("cheery",)).save(tmp_path / "m")
    assert list(facevalue.rate(examples[0], model=tmp_path / "m"))[8:] == ["cheery"]
    both = facevalue.rate(examples, model=tmp_path / "m", traits=["cheery", "happy"])
    assert list(both["cheery"]) == list(both["happy"])


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["photos", "--traits", "trustworty"], 2, "did you mean trustworthy?"),
        (["photos", "-o", "a.xlsx"], 2, "must end in .csv"),
        (["photos", "--plot", "photos/pair.png"], 2, "one of the inputs"),
        (["photos", "--model", "photos/empty.jpg"], 1, "is damaged"),
        (["typo"], 2, "does not exist"),
        (["photos/blank.png"], 1, "1 no-face"),
    ],
)
def test_bad_calls(cli, folder, words, status, message):
    result = cli("rate", *words)
    assert result.exit_code == status
    assert message in result.stderr


def test_help_loads_no_heavy_library():
    code = "import sys; from facevalue.cli import main; main(['-h'], standalone_mode=False); "
    code += "assert not {'numpy', 'pandas', 'PIL', 'fastapi'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_rating_leaves_no_trace_of_telemetry(examples, tmp_path):
    """ONNX Runtime stores a device id under the home folder as soon as its telemetry starts."""
    from facevalue.files import cache_folder

    clean = {
        name: value for name, value in os.environ.items() if not name.startswith(("ORT", "XDG"))
    }
    clean |= {"HOME": str(tmp_path), "FACEVALUE_CACHE": str(cache_folder()), "CI": ""}
    subprocess.run([sys.executable, "-m", "facevalue", "rate", examples[0]], env=clean, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))


def test_real_photos_agree_with_people(data):
    table = facevalue.rate(data / "london/neutral")
    info = pd.read_csv(data / "london/info.csv")
    rated = pd.read_csv(data / "london/attractiveness.csv").filter(regex="^X").mean()
    assert list(table["notes"]) == [""] * 68
    assert table["age"].corr(info["face_age"]) > 0.86
    by_gender = table.assign(people=rated.to_numpy()).groupby(info["face_gender"])
    assert np.mean([each["attractive"].corr(each["people"]) for _, each in by_gender]) > 0.68
