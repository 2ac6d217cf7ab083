"""Telling which column is which, reading its numbers, and stacking ratings into the long table."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from facevalue.errors import UsageError
from facevalue.judgments import words
from facevalue.judgments.reading import Notes, Reading, listed
from facevalue.judgments.sheet import Sheet, recode
from facevalue.judgments.words import is_a, is_missing, key

CANONICAL = ("stimulus", "trait", "rater", "rating", "repeat")

_LABELLED = re.compile(r"(-?\d+) ?[-–=:(] ?[^\d]*[^\W\d][^\d]*")  # 7 - very much
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?", re.I)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_REPEAT = frozenset({"true", "t", "yes", "y", "1", "repeat", "repeated", "retest", "second"})
_FIRST = frozenset({"false", "f", "no", "n", "0", "normal", "fill-in", "first", "test", "original"})


def named_column(sheet: Sheet, name: str, option: str) -> str:
    """The column that the user named, in any letter case."""
    found = [name] if name in sheet.columns else [c for c in sheet.columns if key(c) == key(name)]
    if len(found) != 1:
        raise UsageError(
            f"{sheet.name} has no column '{name}' for {option}; it has {listed(sheet.columns, 30)}"
        )
    return found[0]


def find_column(sheet: Sheet, role: str, reading: Reading) -> str | None:
    """The column that plays this role: the one named by an option, or else by its own header."""
    named: dict[str, Any] = {each: reading.get(f"{each}_column") for each in CANONICAL}
    if named[role]:
        return named_column(sheet, named[role], f"--{role}-column")
    taken = {key(name) for name in named.values() if name}
    free = [column for column in sheet.columns if key(column) not in taken]

    def headed(kinds: Mapping[str, re.Pattern[str]]) -> list[str]:
        found = [column for column in free if role in kinds and is_a(kinds[role], column)]
        return [column for column in found if not sheet.marked(column, is_missing).all()] or (
            found[:1] if role == "rating" else []
        )

    found = headed(words.ROLES)
    if role == "stimulus" and not any(holds_images(sheet, column) for column in found):
        found += [column for column in free if holds_images(sheet, column)]
    found = found or headed(words.WEAK_ROLES)
    if role == "repeat":
        found = [c for c in found if key(c) != "ratingtype" or _repeats(sheet, c) is not None]
    if len(found) > 1:
        found = _settle(sheet, role, found)
    if len(found) > 1:
        raise sheet.error(
            f"the columns {listed(found)} could each hold the {role}; "
            f"choose one with --{role}-column"
        )
    return found[0] if found else None


def _settle(sheet: Sheet, role: str, found: list[str]) -> list[str]:
    """Narrow rival columns to one where the choice is plain or makes no difference."""
    if all(sheet.text(c).astype(str).equals(sheet.text(found[0]).astype(str)) for c in found[1:]):
        return found[:1]
    if role == "rating":
        return [column for column in found if is_numeric(sheet, column)] or found
    distinct = sheet.cells[found].drop_duplicates()
    if (distinct.nunique() == len(distinct)).all():  # other names for the same things
        if role == "stimulus":
            return [column for column in found if holds_images(sheet, column)] or found
        return found[:1] if role == "rater" else found
    return found


def holds_images(sheet: Sheet, column: str) -> bool:
    some = sheet.cells[column].array.categories[:40].tolist()
    texts = [text for text in some if not is_missing(text)]
    images = sum(bool(words.IMAGE_SUFFIX.search(text.strip())) for text in texts)
    return images > max(1, len(texts) / 2)


def is_numeric(sheet: Sheet, column: str) -> bool:
    """Whether most of what the column holds are numbers."""
    values, wrong, _ = _parse(sheet.cells[column], ())
    return bool(np.isfinite(values).sum() > wrong.sum())


def numbers(sheet: Sheet, column: str, missing: Sequence[str | float] | None = None) -> np.ndarray:
    """A column's numbers, with NaN for the missing. Anything else is an error."""
    values, wrong, commas = _parse(sheet.cells[column], missing or ())
    if wrong.any():
        cells = sheet.text(column)[wrong]
        others = f" (nor are {len(cells) - 1:,} more there)" if len(cells) > 1 else ""
        raise sheet.error(
            f"'{listed([cells.iloc[0]])}' in the column '{column}' is not a number{others}; "
            "correct it, or pass it to --missing if it means no answer. If the ratings are in "
            "another column, name that with --rating-column",
            cells.index[0],
        )
    if commas and sheet.delimiter != ";" and all(map(_THOUSANDS.fullmatch, commas)):
        raise sheet.error(
            f"the comma of '{commas[0]}' in the column '{column}' could mark decimals or "
            "thousands; save the numbers with a decimal point and no other marks"
        )
    return values


def _parse(
    column: pd.Series, missing: Sequence[str | float]
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each row's number, which rows hold something else, and the numbers that have a comma."""
    cells = column.array
    texts = cells.categories.to_numpy(object)
    values = np.array(pd.to_numeric(texts, errors="coerce"), float)
    wrong, commas = np.zeros(len(texts), bool), []
    codes = {str(code).casefold() for code in missing}
    for index in np.flatnonzero(~np.isfinite(values)):
        text = words.tidy(unicodedata.normalize("NFKC", texts[index])).replace("−", "-")
        values[index] = np.nan
        if is_missing(text) or text.casefold() in codes:
            continue
        if _DECIMAL_COMMA.fullmatch(text):
            commas.append(text)
            text = text.replace(",", ".")
        elif labelled := _LABELLED.fullmatch(text):
            text = labelled[1]
        if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?", text, re.I):
            values[index] = float(text)
        else:
            wrong[index] = True
    if codes:
        values[np.isin(values, pd.to_numeric(np.array(list(codes), object), "coerce"))] = np.nan
    return values[cells.codes], wrong[cells.codes], commas


def repeat_marks(sheet: Sheet, column: str) -> pd.Series:
    marks = _repeats(sheet, column)
    if marks is None:
        raise sheet.error(
            f"the column '{column}' should mark repeats, but holds "
            f"{listed(sheet.text(column).cat.categories)}; use true and false, or rename it"
        )
    return pd.Series(marks, sheet.cells.index)


def _repeats(sheet: Sheet, column: str) -> np.ndarray | None:
    texts = recode(sheet.text(column), lambda text: words.plain_id(text.casefold().rstrip(".")))
    levels = {text for text in texts.cat.categories if not is_missing(text)}
    if levels <= _REPEAT | _FIRST:
        return texts.isin(_REPEAT).to_numpy()
    if all(level.isdecimal() for level in levels):  # a count of showings
        return texts.isin(levels - {min(levels, key=int)}).to_numpy()
    return None


def stack(
    sheet: Sheet,
    across: Mapping[str, Mapping[str, str]],
    down: Mapping[str, str | pd.Series | None],
    reading: Reading,
    notes: Notes,
) -> pd.DataFrame:
    """The long table of the ratings in the columns `across`, indexed by their rows in the sheet.

    `across` gives each of those columns its labels, such as `{"X001": {"stimulus": "001"}}`, and
    `down` the labels that vary by row, as a column's name or values. Other columns come along.
    """
    values = np.column_stack([numbers(sheet, column, reading.get("missing")) for column in across])
    known = ~np.isnan(values)
    rows, places = np.nonzero(known)
    long: dict[str, Any] = {"rating": values[known]}
    labels = pd.DataFrame(list(across.values()))
    for role in labels:
        long[str(role)] = pd.Categorical(labels[role], labels[role].unique()).take(places)

    for role, source in down.items():
        if isinstance(source, str):
            source = repeat_marks(sheet, source) if role == "repeat" else sheet.text(source)
        if source is not None:
            long[role] = source.array.take(rows)
    roles = {column: role for role, column in down.items() if isinstance(column, str)}
    roles |= dict.fromkeys(across if len(across) == 1 and labels.empty else (), "rating")
    if renamed := [f"{role} from '{c}'" for c, role in roles.items() if key(c) not in (role, "")]:
        notes.say(f"Took the {listed(renamed)}.")
    used = {*across, *roles}
    for column in sheet.columns:
        if column not in used and key(column):
            name = f"{column} (original)" if column.casefold() in CANONICAL else column
            long[name] = sheet.cells[column].array.take(rows)

    blank = ~known.any(axis=1)
    for column in sheet.columns:  # a row with nothing in it is no missing answer
        if blank.any():
            blank &= sheet.marked(column, lambda text: not text)
    notes.skipped["missing answer(s)"] += int((~known[~blank]).sum())
    return pd.DataFrame(long, sheet.cells.index[rows], copy=False)
