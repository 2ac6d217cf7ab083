"""One small study, saved in each layout and form, must give the same ratings."""

import csv
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from facevalue import ratings, read_ratings
from facevalue.judgments.words import loose_id

FACES = ["001", "002", "007", "010", "012"]
RATERS = ["p1", "p2", "p3", "p4"]
GRID = np.random.default_rng(0).integers(1, 8, (len(RATERS), len(FACES)))
SKIPPED = ("p2", "007")  # one answer is missing
TRIALS = [
    (rater, face, "" if (rater, face) == SKIPPED else int(GRID[row, column]))
    for row, rater in enumerate(RATERS)
    for column, face in enumerate(FACES)
]
ANSWER = {(rater, face): rating for rater, face, rating in TRIALS}


def long():
    rows = [[face, "warm", rating, rater, 812] for rater, face, rating in TRIALS]
    return [["face_id", "attribute", "response", "participant", "rt"], *rows]


def trait_columns():
    rows = [[rater, 20 + int(rater[1]), f"{face}.jpg", rating] for rater, face, rating in TRIALS]
    return [["subject", "age", "image", "warm"], *rows]


def wide():
    rows = [["female", 19.5 + n, *(ANSWER[r, f] for f in FACES)] for n, r in enumerate(RATERS)]
    return [["rater_sex", "rater_age", *(f"X{face}" for face in FACES)], *rows]


def transposed():
    return [["stimulus", *RATERS], *([f, *(ANSWER[r, f] for r in RATERS)] for f in FACES)]


def jspsych():
    rows = [["trial_type", "trial_index", "rt", "stimulus", "response", "subject_id"]]
    for rater in RATERS:
        rows += [
            ["html-keyboard-response", 0, 900, "<p>Press 5, then\nrate</p>", "5", rater],
            ["html-button-response", 1, 900, '<p>Like this</p><img src="img/001.jpg">', 0, rater],
        ]
        for index, face in enumerate(FACES, 2):
            tag = f'<img style="width: 9em; margin: 0" src="img/{face}.jpg"><p>Warm?</p>'
            button = ANSWER[rater, face] - 1 if ANSWER[rater, face] else "null"
            rows.append(["html-button-response", index, 700, tag, button, rater])
        rows.append(["survey-text", 9, 900, "", '{"age":"31"}', rater])
    return rows


def qualtrics():
    about = ["StartDate", "Status", "IPAddress", "Duration (in seconds)", "ResponseId", "Q1"]
    loops = [f"{row}_{tag}" for row in range(1, 6) for tag in ("warm_1", "Q5_Page Submit")]
    rows = [
        [*about, *loops],
        ["Start Date", "Response Type", "IP", "Duration", "Response ID", "Your\nage"]
        + ["How warm,\nto you?"] * len(loops),
        [json.dumps({"ImportId": name}) for name in (*about, *loops)],
        ["2024-01-30 10:00:00", "Survey Preview", "", 9, "R_0", 99, *[7] * len(loops)],
    ]
    for rater in RATERS:
        answers = [cell for face in FACES[::-1] for cell in (ANSWER[rater, face], 2.25)]
        rows.append(["2024-01-31 10:00:00", "IP Address", "192.0.2.1", 300, rater, 30, *answers])
    return rows


def gorilla(mark="Zone Type", answer="response_slider_endValue"):
    rows = [["Event Index", "Participant Private ID", mark, "Response", "Spreadsheet: photo"]]
    for rater, face, rating in TRIALS:
        rows.append([len(rows), f"80{rater[1]}.0", "response_slider", 4, f"{face}.jpg"])
        rows.append([len(rows), f"80{rater[1]}.0", answer, rating, f"{face}.jpg"])
    return [*rows, [len(rows), "804.0", "continue_button", "Next", ""], ["END OF FILE"]]


def psychopy(raters=RATERS):
    rows = [["imageFile", "trials.thisN", "practice.response", "warm.response", "participant", ""]]
    for rater in raters:
        rows += [["", "", "", "", rater, ""], ["faces\\001.jpg", 0, 3.0, "", rater, ""]]
        for number, face in enumerate(FACES):
            rows.append([f"faces\\{face}.jpg", number, "", ANSWER[rater, face] or None, rater, ""])
    return rows


LAYOUTS = {
    "long": long,
    "trait columns": trait_columns,
    "wide": wide,
    "transposed": transposed,
    "wide, turned": lambda: [list(line) for line in zip(*wide(), strict=True)],
    "jspsych": jspsych,
    "qualtrics": qualtrics,
    "gorilla": gorilla,
    "gorilla 2": lambda: gorilla("Response Type", "response"),
    "psychopy": psychopy,
}


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def text_form(change=lambda rows: rows, suffix=".csv", start="", **dialect):
    def save(rows, path):
        path.with_suffix(suffix).write_bytes((start + as_csv(change(rows), **dialect)).encode())
        return path.with_suffix(suffix)

    return save


def workbook(rows, path):
    book = openpyxl.Workbook()
    for row in [["Study 2"], [], *rows]:
        book.active.append([None if cell == "" else cell for cell in row])
    book.create_sheet("Notes").append(["Collected in May"])
    book.save(path.with_suffix(".xlsx"))
    return path.with_suffix(".xlsx")


def zipped(rows, path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
        archive.writestr("warm.csv", as_csv(rows))
        archive.writestr("__MACOSX/._warm.csv", b"\0\5\26\7")
    return path.with_suffix(".zip")


def each_cell(change):
    return lambda rows: [rows[0], *([change(cell) for cell in row] for row in rows[1:])]


FORMS = {
    "clean": text_form(),
    "tsv": text_form(suffix=".tsv", delimiter="\t"),
    "semicolons": text_form(
        each_cell(lambda c: f"{c:.2f}".replace(".", ",") if isinstance(c, int | float) else c),
        delimiter=";",
    ),
    "bom and crlf": text_form(start="\ufeff", lineterminator="\r\n"),
    "bare cr": text_form(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "titles": text_form(lambda rows: [["Study 2, May"], ["Exported", "today"], [], *rows]),
    "empty rows": text_form(lambda rows: [*rows[:4], [], [""] * len(rows[0]), *rows[4:], []]),
    "headers": text_form(lambda rows: [[f" {name.upper()} " for name in rows[0]], *rows[1:]]),
    "NA": text_form(each_cell(lambda cell: "NA" if cell in ("", None) else cell)),
    "xlsx": workbook,
    "zip": zipped,
}


def check(table):
    """The same ratings of the same faces by the same people, whatever their names."""
    assert [name.lower() for name in table["trait"].unique()] == ["warm"]
    assert not table["repeat"].any()
    faces = table["stimulus"].astype(str).map(loose_id).astype(int)
    grid = table.assign(face=faces).pivot(index="rater", columns="face", values="rating")
    expected = GRID.astype(float)
    expected[RATERS.index(SKIPPED[0]), FACES.index(SKIPPED[1])] = np.nan
    assert list(grid.columns) == [int(face) for face in FACES]
    np.testing.assert_array_equal(grid, expected)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_in_every_form(layout, form, tmp_path):
    options = {}
    if layout == "qualtrics":
        rows = [["loop", "stimulus"], *enumerate(FACES[::-1], 1)]
        options["stimuli"] = text_form()(rows, tmp_path / "map")
    check(read_ratings(FORMS[form](LAYOUTS[layout](), tmp_path / "warm"), **options).table)


@pytest.mark.parametrize("layout", ["wide", "jspsych", "gorilla", "psychopy"])
def test_the_cleaned_long_table_reads_back(layout, tmp_path):
    ratings(text_form()(LAYOUTS[layout](), tmp_path / "warm"), long=tmp_path / "clean.csv")
    check(read_ratings(tmp_path / "clean.csv").table)


def test_a_folder_with_a_file_per_person(tmp_path):
    (folder := tmp_path / "data").mkdir()
    for rater in RATERS:
        text_form(start="\ufeff")(psychopy([rater]), folder / f"{rater}_2024")
        (folder / f"{rater}_2024.log").write_text("0.1\tEXP\tstarted")
    (folder / "aborted.csv").write_text("participant,psychopyVersion,\np9,2024.1,\n")
    (folder / "conditions.csv").write_text("imageFile,age\n001.jpg,24\n002.jpg,31\n")
    read = read_ratings(folder)
    check(read.table)
    assert any("No ratings in" in note and "aborted.csv" in note for note in read.notes)


def test_jspsych_without_ids_tells_people_apart_by_the_trial_count(tmp_path):
    check(read_ratings(text_form()([row[:-1] for row in jspsych()], tmp_path / "warm")).table)


@pytest.mark.parametrize("layout", ["long", "wide", "transposed", "jspsych"])
def test_a_dataframe(layout):
    frame = pd.read_csv(io.StringIO(as_csv(LAYOUTS[layout]())))
    check(read_ratings(frame, trait="warm").table)


def test_files_pasted_together(tmp_path):
    rows = long()
    check(read_ratings(text_form()([*rows[:11], rows[0], *rows[11:]], tmp_path / "warm")).table)


@pytest.mark.parametrize("layout", ["long", "wide", "transposed"])
@pytest.mark.parametrize("corner", [[""], []], ids=["write.csv", "write.table"])
def test_row_numbers_from_r(layout, corner, tmp_path):
    header, *rows = LAYOUTS[layout]()
    numbered = [corner + header, *([number, *row] for number, row in enumerate(rows, 1))]
    check(read_ratings(text_form()(numbered, tmp_path / "warm")).table)


def test_a_qualtrics_loop_needs_its_map(cli, tmp_path):
    path = text_form()(qualtrics(), tmp_path / "survey")
    result = cli("ratings", path)
    assert result.exit_code == 1
    assert "1 is a row of the survey's loop" in result.stderr
    assert "--stimuli map.csv" in result.stderr

    (tmp_path / "map.csv").write_text("loop,stimulus\n1,a.jpg\n2,b.jpg\n")
    assert "row 3 of the loop" in cli("ratings", path, "--stimuli", tmp_path / "map.csv").stderr


def test_qualtrics_addresses_are_not_passed_on(tmp_path):
    loops = text_form()([["loop", "image"], *enumerate(FACES, 1)], tmp_path / "map")
    read = read_ratings(text_form()(qualtrics(), tmp_path / "survey"), stimuli=loops)
    assert list(read.table.columns[5:]) == ["Q1"]
    assert "1 preview, test or spam response" in read.notes[-1]
