"""One reader for ratings in every layout."""

import itertools
import posixpath
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Unpack

import numpy as np
import pandas as pd

from facevalue.errors import FacevalueError, UsageError
from facevalue.judgments import platforms, qualtrics, words
from facevalue.judgments.columns import CANONICAL
from facevalue.judgments.doubts import refuse_codes, refuse_hidden_traits
from facevalue.judgments.layouts import raters_in_rows, read_plain
from facevalue.judgments.reading import LAYOUTS, Notes, Reading, listed, plural, with_defaults
from facevalue.judgments.rows import chosen_rows, without_practice, without_totals
from facevalue.judgments.sheet import Sheet, recode
from facevalue.judgments.sheets import TableLike, read_sheets
from facevalue.judgments.words import is_missing

_PLATFORMS = {
    "Gorilla": (platforms.is_gorilla, platforms.read_gorilla),
    "jsPsych": (platforms.is_jspsych, platforms.read_jspsych),
    "PsychoPy": (platforms.is_psychopy, platforms.read_psychopy),
}


@dataclass(frozen=True)
class Ratings:
    """`table` has a rating a row: stimulus, trait, rater, rating, repeat, and any other columns.

    The labels are categorical, and a rater who is not known is the empty text.
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()


def read_ratings(source: TableLike | Iterable[TableLike], **reading: Unpack[Reading]) -> Ratings:
    """Read a file, a folder, a zip or a DataFrame, or several. `Reading` lists the options."""
    if unknown := reading.keys() - Reading.__annotations__.keys():
        raise UsageError(f"unknown option {listed(unknown)}")
    if reading.get("layout") not in (None, *LAYOUTS):
        raise UsageError(f"the layout is one of {listed(LAYOUTS)}, not '{reading['layout']}'")
    notes, layouts, empty = Notes(), [], []
    parts: dict[str, pd.DataFrame] = {}
    for each in sources(source):
        for sheet in _data_sheets(each, reading, notes):
            layout, long = _read_sheet(sheet, reading, notes)
            if long.empty:
                empty.append(sheet.name)
                continue
            name = sheet.name if sheet.name not in parts else f"{sheet.name} {len(parts) + 1}"
            parts[name] = _complete(sheet, long, _title(each, sheet, layout), reading)
            layouts.append(layout)
    if not parts:
        raise FacevalueError(_nothing_read(empty, notes))
    if empty:
        notes.say(f"No ratings in {listed(empty)}.")

    table = _join(parts)
    table["stimulus"] = _stimulus_names(table["stimulus"], notes)
    table["trait"] = _one_spelling(table["trait"])
    table["rater"] = _sorted(table["rater"])
    _mark_repeats(table)
    files = PurePath(next(iter(parts))).name if len(parts) == 1 else plural(len(parts), "file(s)")
    read = f"Read {files} ({listed(dict.fromkeys(layouts))}): {describe(table)}."
    return Ratings(table, (read, *notes.lines()))


def sources(source: TableLike | Iterable[TableLike]) -> list[TableLike]:
    if isinstance(source, str | pd.DataFrame) or not isinstance(source, Iterable):
        return [source]
    return list(source)


def describe(table: pd.DataFrame) -> str:
    raters = (table["rater"].cat.categories != "").sum()
    stimuli = len(table["stimulus"].cat.categories)
    repeats = table["repeat"].sum()
    return (
        f"{plural(len(table), 'rating(s)')} from {table['rating'].min():g} to "
        f"{table['rating'].max():g}, of {stimuli:,} {'stimulus' if stimuli == 1 else 'stimuli'} "
        f"on {plural(len(table['trait'].cat.categories), 'trait(s)')}, "
        + (f"by {plural(raters, 'rater(s)')}" if raters else "with no rater ids")
        + (f", including {plural(repeats, 'repeat(s)')}" if repeats else "")
    )


def _data_sheets(source: TableLike, reading: Reading, notes: Notes) -> list[Sheet]:
    """The source's tables, less the lists of conditions and the like among a platform's exports."""
    sheets = list(read_sheets(source, sheet=reading.get("sheet"), encoding=reading.get("encoding")))
    exports = [any(matches(sheet) for matches, _ in _PLATFORMS.values()) for sheet in sheets]
    if all(exports) or not any(exports):
        return sheets
    others = [sheet.name for sheet, export in zip(sheets, exports, strict=True) if not export]
    notes.say(f"Not read, being unlike the exports beside them: {listed(others)}.")
    return list(itertools.compress(sheets, exports))


def _title(source: TableLike, sheet: Sheet, layout: str) -> str:
    """The name for a trait that has none. A table of many raters is a study of its own, named
    after its file; a folder's files of trials make one study together."""
    if isinstance(source, pd.DataFrame):
        return "rating"
    whole = layout in ("wide", "transposed", "means")
    return words.tidy(Path(sheet.name if whole else source).absolute().stem) or "rating"


def _nothing_read(names: list[str], notes: Notes) -> str:
    advice = " ".join(notes.lines()) or (
        "A table needs a header and rows of two or more columns, "
        "with commas, semicolons or tabs between them."
    )
    return f"no ratings were found in {listed(names)}. {advice}"


def _read_sheet(sheet: Sheet, reading: Reading, notes: Notes) -> tuple[str, pd.DataFrame]:
    if sheet.cells.empty:
        return "", pd.DataFrame()
    if tuple(sheet.columns[: len(CANONICAL)]) == CANONICAL:  # our own, with any columns after it
        own = {f"{role}_column": role for role in CANONICAL}
        reading = with_defaults(reading, layout="long", **own)
    survey = reading.get("layout") != "long" and qualtrics.is_qualtrics(sheet)
    if survey:
        sheet = qualtrics.responses(sheet, notes)
    elif reading.get("layout") in (None, "transposed"):
        sheet = raters_in_rows(sheet)
    sheet = without_practice(without_totals(sheet, notes), notes)
    sheet = chosen_rows(sheet, reading.get("raters"), notes)
    if sheet.cells.empty:
        return "", pd.DataFrame()
    if survey:
        return "Qualtrics", qualtrics.read_qualtrics(sheet, reading, notes)

    for name, (matches, read) in _PLATFORMS.items():
        if not reading.get("layout") and matches(sheet):
            layout, long = name, read(sheet, reading, notes)
            break
    else:
        layout, long = read_plain(sheet, reading, notes)
    if (path := reading.get("stimuli")) and len(long):
        shown = qualtrics.stimulus_map(path)

        def rename(label: str) -> str:
            label = words.plain_id(label)
            entry = shown.get(str(int(label)) if label.isdecimal() else label)
            if entry is None:
                raise sheet.error(f"its stimulus '{label}' is not in {path}; add it")
            return entry["stimulus"]

        long["stimulus"] = recode(long["stimulus"], rename)
    return layout, long


def _complete(sheet: Sheet, long: pd.DataFrame, title: str, reading: Reading) -> pd.DataFrame:
    """Check one file's ratings, and give them every canonical column."""
    long["stimulus"] = recode(long["stimulus"], lambda t: words.plain_id(platforms.image_named(t)))
    for role in {"stimulus", "trait"} & {*long}:
        if (blank := long[role].isin(["", "NA", "NaN", "null"])).any():
            raise sheet.error(
                f"there is a rating but no {role}; fill it in on every row, or remove the row",
                blank.idxmax(),
            )
    if not reading.get("missing"):
        refuse_codes(sheet, long["rating"])

    def constant(text: str) -> Any:
        return pd.Categorical.from_codes(np.zeros(len(long), np.int8), pd.Index([text]))

    if "rater" in long:
        long["rater"] = recode(long["rater"], lambda t: "" if is_missing(t) else words.plain_id(t))
    else:
        long["rater"] = constant("")
    if "repeat" not in long:
        long["repeat"] = False
    named = words.tidy(reading.get("trait") or "")
    long.attrs["unnamed trait"] = "trait" not in long and not named
    if long.attrs["unnamed trait"]:
        refuse_hidden_traits(sheet, long)
    elif named and "trait" in long and long["trait"].nunique() > 1:
        raise UsageError(
            f"--trait names the trait of a file that has only one, but {sheet.name} has "
            f"{listed(long['trait'].unique())}"
        )
    if named or "trait" not in long:
        long["trait"] = constant(named or title)
    return long[[*CANONICAL, *(column for column in long if column not in CANONICAL)]]


def _join(parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    if len(parts) == 1:
        (table,) = parts.values()
        table.attrs = {}
        return table.reset_index(drop=True)
    seen: dict[tuple[str, str, str], str] = {}
    for name, part in parts.items():
        if part.attrs.pop("unnamed trait"):
            for cell in part[["rater", "trait", "stimulus"]].itertuples(index=False, name=None):
                if cell[0] and seen.setdefault(cell, name) != name:
                    raise FacevalueError(
                        f"the rater '{cell[0]}' rated '{cell[2]}' in both {seen[cell]} and {name}. "
                        "If the files hold different traits, name each file instead of their "
                        "folder; if one is a second showing, name the trait with --trait"
                    )
    table = pd.concat(parts.values(), ignore_index=True)
    texts = table.columns.difference(["rating", "repeat"])
    return table.assign(**{c: table[c].astype(object).fillna("").astype("category") for c in texts})


def _stimulus_names(column: pd.Series, notes: Notes) -> pd.Series:
    """Ids without the folder that they all share, in natural order."""
    column = recode(column, lambda text: text.replace("\\", "/"))
    folder = posixpath.commonprefix(column.cat.categories.tolist()).rpartition("/")[0]
    column = _sorted(recode(column, lambda text: text.removeprefix(f"{folder}/")))
    spellings: dict[str, str] = {}
    for name in column.cat.categories:
        other = spellings.setdefault(words.loose_id(name), name)
        if other != name:
            notes.say(f"'{other}' and '{name}' count as two stimuli; if they are one, rename it.")
            break
    return column


def _one_spelling(column: pd.Series) -> pd.Series:
    """`Trust`, `trust` and `trust.` as the commonest of them."""

    def plain(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold().rstrip(".")

    usual: dict[str, str] = {}
    for name in column.value_counts().index:
        usual.setdefault(plain(name), name)
    usual["stimulus"] = "stimulus (trait)"  # a table of means has that column already
    return recode(column, lambda text: usual[plain(text)])


def _sorted(column: pd.Series) -> pd.Series:
    return column.cat.reorder_categories(sorted(column.cat.categories, key=words.natural))


def _mark_repeats(table: pd.DataFrame) -> None:
    """A rater's second rating of a stimulus on a trait is a repeat, whether marked or not."""
    first = ~table["repeat"] & (table["rater"] != "")
    if first.any():
        again = table.loc[first, ["trait", "rater", "stimulus"]].duplicated()
        table.loc[again.index[again], "repeat"] = True
