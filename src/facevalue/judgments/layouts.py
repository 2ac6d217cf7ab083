"""Tables that people make themselves: long, wide, transposed, and means."""

import re
from collections import Counter
from pathlib import PurePath

import numpy as np
import pandas as pd

from facevalue.errors import FacevalueError
from facevalue.judgments import words
from facevalue.judgments.columns import find_column, is_numeric, numbers, stack
from facevalue.judgments.reading import Notes, Reading, listed
from facevalue.judgments.sheet import Sheet, first_copy
from facevalue.judgments.words import is_a, key

_FACE_NAME = re.compile(rf"(?i)x\d+|(face|stim|im|photo|pic)\D*\d.*|.*{words.IMAGE_SUFFIX.pattern}")


def raters_in_rows(sheet: Sheet) -> Sheet:
    """Turn back a wide table that was transposed whole, with its lines about the rater."""
    first, *rest = sheet.columns
    labels = sheet.cells[first].cat.categories
    if len(labels) < len(sheet.cells) / 2 or any(map(words.is_known, rest)):
        return sheet
    texts = [words.tidy(text) for text in labels]
    about = [text for text in texts if not _has_id(text) and is_a(words.ABOUT_RATER, text)]
    faces = [text for text in texts if _FACE_NAME.fullmatch(text)]
    headed = is_a(words.ROLES["rater"], first) or is_a(words.ABOUT_RATER, first)
    if any(_FACE_NAME.fullmatch(header) for header in rest):
        return sheet
    if len(faces) >= len(texts) / 2 and (about or headed):
        return sheet.turned()
    named = any(re.fullmatch("rater(age|sex|gender)", key(text)) for text in about)
    return sheet.turned() if named else sheet


def read_plain(sheet: Sheet, reading: Reading, notes: Notes) -> tuple[str, pd.DataFrame]:
    """The layout's name and the long table."""
    layout = "wide" if sheet.line == "column" else reading.get("layout")
    stimulus = None if layout == "wide" else find_column(sheet, "stimulus", reading)
    rating = find_column(sheet, "rating", reading) if layout in (None, "long") else None
    if stimulus is None and layout != "wide":
        stimulus = _unnamed_stimuli(sheet, rating, reading)
    if stimulus is None:
        return "wide", read_wide(sheet, find_column(sheet, "rater", reading), reading, notes)

    down = {role: find_column(sheet, role, reading) for role in ("trait", "rater", "repeat")}
    down["stimulus"] = stimulus
    columns = [rating] if rating else _rating_columns(sheet, down)
    if words.IMAGE_SUFFIX.search(stimulus) or (len(columns) == 1 and columns[0].isdecimal()):
        raise sheet.error("its first row is data; add a header, such as stimulus,rating")
    layout = "long" if rating else layout or _tell_layout(sheet, columns, down)
    if layout == "transposed":
        columns = [column for column in columns if not is_a(words.SUMMARY, column)]
        labelled = [column for column in columns if _has_id(column)]
        columns = labelled if len(labelled) > len(columns) / 2 else columns
        across = {column: {"rater": column} for column in columns}
        down["rater"] = None
    elif down["trait"] and len(columns) > 1:
        raise _no_rating_column(sheet)
    else:
        across = {column: trait_label(column, down, alone=len(columns) == 1) for column in columns}
        if twice := [column for column in columns if first_copy(column, columns) != column]:
            raise sheet.error(f"two columns are named '{first_copy(twice[0], columns)}'")
    if left := [c for c in sheet.columns if c not in [*columns, *down.values()] and key(c)]:
        notes.say(f"Columns not taken for ratings: {listed(left)}.")
    return layout, stack(sheet, across, down, reading, notes)


def read_wide(sheet: Sheet, rater: str | None, reading: Reading, notes: Notes) -> pd.DataFrame:
    """One rater a row, one stimulus a column, and other columns about the rater."""
    trait = find_column(sheet, "trait", reading)
    first = sheet.columns[0]
    if rater is None and (
        _labels_rows(sheet) or (sheet.line == "column" and words.is_known(first))
    ):
        rater = first
    columns = _stimulus_columns(sheet, [c for c in sheet.columns if c not in (rater, trait)])
    numbered = all(_has_id(first_copy(column, columns)) for column in columns)
    if len(columns) < 2 or not (rater or reading.get("layout") or numbered):
        raise _no_stimulus_column(sheet)
    if left := [c for c in sheet.columns if c not in {*columns, rater, trait} and key(c)]:
        notes.say(f"Columns taken to be about the rater: {listed(left)}.")

    names = [first_copy(column, columns) for column in columns]
    if all(re.match(r"[Xx]\d", name) for name in names):  # R's X001
        names = [name[1:] for name in names]
    labels = _crossed_labels(names) or [{"stimulus": name} for name in names]
    down = {"rater": rater or row_names(sheet), "trait": trait}
    return stack(sheet, dict(zip(columns, labels, strict=True)), down, reading, notes)


def row_names(sheet: Sheet) -> pd.Series:
    """Names for raters who have a row but no id, such as `survey row 2`."""
    names = f"{PurePath(sheet.name).stem} {sheet.line} " + sheet.cells.index.astype(str)
    return pd.Series(pd.Categorical(names))


def trait_label(column: str, down: dict[str, str | None], *, alone: bool = True) -> dict[str, str]:
    """The trait that a header names, unless a column does, or a lone header is a mere `rating`."""
    nameless = is_a(words.ROLES["rating"], column) or is_a(words.SUMMARY, column)
    if down["trait"] or (nameless and alone):
        return {}
    return {"trait": column.lower() if re.fullmatch(r"[A-Za-z _-]{3,}", column) else column}


def _unnamed_stimuli(sheet: Sheet, rating: str | None, reading: Reading) -> str | None:
    """The first column, if it names the stimuli; none if the table is wide."""
    first, *rest = sheet.columns
    layout = reading.get("layout")
    if layout in ("transposed", "means"):
        return first
    ids = [header for header in rest if _has_id(header)]
    if layout == "long" or (rating and len(ids) < 2):
        raise _no_stimulus_column(sheet)
    if not _labels_rows(sheet) or find_column(sheet, "rater", reading):
        return None
    if not ids:
        return first

    def look_like(texts: list[str], kind: re.Pattern[str]) -> bool:
        return sum(is_a(kind, text) for text in texts) > len(texts) / 2

    rows = list(sheet.text(first).cat.categories)
    wide = (
        any(words.IMAGE_SUFFIX.search(header) for header in ids)
        or look_like(ids, words.STIMULUS_LABEL)
        or look_like(rows, words.RATER_LABEL)
        or any(key(header).startswith(("rater", "participant")) for header in {*rest} - {*ids})
    )
    upright = look_like(ids, words.RATER_LABEL) or look_like(rows, words.STIMULUS_LABEL)
    if wide == upright:
        raise sheet.error(
            "its rows could be raters or stimuli; pass --layout wide if each row is a rater, "
            "--layout transposed if each column is, or --layout means if each column is a trait"
        )
    return first if upright else None


def _rating_columns(sheet: Sheet, down: dict[str, str | None]) -> list[str]:
    """The columns of numbers in a table whose rows name their stimulus."""
    others = [column for column in sheet.columns if column not in down.values()]
    columns = [
        column
        for column in others
        if (not is_a(words.BOOKKEEPING, column) or _is_symbol(column))
        and not words.SPREAD.fullmatch(column)
        and key(column) != "id"
        and is_numeric(sheet, column)
    ]
    if down["rater"]:  # what never varies within a rater is about the rater
        people = sheet.text(down["rater"]).cat.codes.to_numpy()
        spans = {c: pd.Series(numbers(sheet, c)).groupby(people).nunique() for c in columns}
        columns = [column for column in columns if spans[column].max() > 1]
    for column in others:  # words in a trait's column are a fault, not a reason to leave it out
        if words.TRAIT_LABEL.search(key(column)) and not columns:
            numbers(sheet, column)
    if not columns:
        raise _no_rating_column(sheet)
    return columns


def _tell_layout(sheet: Sheet, columns: list[str], down: dict[str, str | None]) -> str:
    """Whether the columns of numbers are traits or raters."""
    if down["rater"]:
        return "long"
    if sum(is_a(words.RATER_LABEL, column) for column in columns) > len(columns) / 2:
        return "transposed"
    labels = pd.DataFrame({role: sheet.text(c) for role, c in down.items() if c})
    twice = labels[labels.duplicated() & (labels["stimulus"] != "")]
    if len(twice) and len(columns) == 1:
        return "long"
    if len(twice):
        raise sheet.error(
            f"the stimulus '{twice['stimulus'].iloc[0]}' has a row already. Remove one of them; or "
            "if a row is one person's answer, name its columns with --rating-column and "
            "--rater-column",
            twice.index[0],
        )
    if len(columns) == 1 or any(words.TRAIT_LABEL.search(key(column)) for column in columns):
        return "means"
    whole = all((np.nan_to_num(numbers(sheet, column)) % 1 == 0).all() for column in columns)
    numbered = all(map(_has_id, columns))
    if numbered and (whole or down["trait"]):
        return "transposed"
    if not numbered and not (whole and len(columns) > 2):
        return "means"
    raise sheet.error(
        f"the columns {listed(columns, 4)} could be traits or raters; "
        "pass --layout means if they are traits, or --layout transposed if they are raters"
    )


def _stimulus_columns(sheet: Sheet, columns: list[str]) -> list[str]:
    """The columns of a wide table that hold a stimulus's ratings."""
    names = {column: first_copy(column, columns) for column in columns}
    images = [column for column in columns if words.IMAGE_SUFFIX.search(names[column])]
    if len(images) > 1:
        return images
    columns = [c for c in columns if key(c) and not is_a(words.ABOUT_RATER, c)]
    ids = [column for column in columns if _has_id(names[column])]
    plain = [
        column
        for column in columns
        if not (
            _has_id(names[column]) or is_a(words.BOOKKEEPING, column) or is_a(words.SUMMARY, column)
        )
        and is_numeric(sheet, column)
    ]
    if len(ids) < 2 or len(plain) > 2 * len(ids):
        return [column for column in columns if column in plain or column in ids]

    # A header unlike the rest, such as `phq9`, is a stimulus only if its numbers are like theirs.
    shapes = {column: re.sub(r"\d+", "0", names[column]) for column in ids}
    usual, count = Counter(shapes.values()).most_common(1)[0]
    odd = [column for column in ids if shapes[column] != usual and count > 0.7 * len(ids)]
    if not odd:
        return ids
    scale = np.concatenate([numbers(sheet, c) for c in ids if shapes[c] == usual])
    low, high = np.fmin.reduce(scale, initial=np.inf), np.fmax.reduce(scale, initial=-np.inf)

    def fits(column: str) -> bool:
        if not is_numeric(sheet, column):
            return False
        values = numbers(sheet, column)
        return not ((values < low) | (values > high)).any()

    return [column for column in ids if column not in odd or fits(column)]


def _crossed_labels(names: list[str]) -> list[dict[str, str]] | None:
    """Headers such as `face1_trust` and `face1_dominance`, as a stimulus and a trait."""
    for pattern in (
        r"(?P<stimulus>.*\d.*)[_. -](?P<trait>[^\W\d_]+)",
        r"(?P<trait>[^\W\d_]+)[_. -](?P<stimulus>.*\d.*)",
    ):
        labels = [found.groupdict() for name in names if (found := re.fullmatch(pattern, name))]
        traits = {label["trait"] for label in labels}
        if len(labels) == len(names) and any(words.TRAIT_LABEL.search(key(t)) for t in traits):
            return labels
    return None


def _has_id(header: str) -> bool:
    return bool(re.search(r"\d", header) or words.IMAGE_SUFFIX.search(header))


def _is_symbol(header: str) -> bool:
    """A name with no letter or digit in it, such as an emoji, as opposed to no name."""
    return not key(header) and bool(re.sub(r"\.\d+$", "", header))


def _labels_rows(sheet: Sheet) -> bool:
    """Whether the first column gives each row a name of its own."""
    column = sheet.columns[0]
    if key(column) in ("", "id", "name") or is_a(words.ABOUT_RATER, column):
        return not is_a(words.ABOUT_RATER, column)
    texts = sheet.text(column)
    texts = texts[texts != ""]
    return len(texts) > 0 and texts.is_unique and not is_numeric(sheet, column)


def _no_stimulus_column(sheet: Sheet) -> FacevalueError:
    return sheet.error(
        f"cannot tell which column names the stimulus, among {listed(sheet.columns, 30)}; "
        "name it with --stimulus-column, or pass --layout wide if each column is a stimulus"
    )


def _no_rating_column(sheet: Sheet) -> FacevalueError:
    return sheet.error(
        f"cannot tell which column holds the ratings, among {listed(sheet.columns, 30)}; "
        "they must be numbers. Name it with --rating-column"
    )
