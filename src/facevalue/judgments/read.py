"""One reader for ratings in every layout."""

import itertools
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Unpack

import numpy as np
import pandas as pd

from facevalue.errors import FacevalueError, UsageError
from facevalue.judgments import platforms, qualtrics, words
from facevalue.judgments.columns import CANONICAL, named_column, numbers
from facevalue.judgments.layouts import raters_in_rows, read_plain
from facevalue.judgments.reading import LAYOUTS, Notes, Reading, listed, plural
from facevalue.judgments.sheets import Sheet, TableLike, read_sheets, recode
from facevalue.judgments.words import is_a, is_missing, key

_PLATFORMS = {
    "Gorilla": (platforms.is_gorilla, platforms.read_gorilla),
    "jsPsych": (platforms.is_jspsych, platforms.read_jspsych),
    "PsychoPy": (platforms.is_psychopy, platforms.read_psychopy),
}
_PHASE = re.compile("task|phase|block(name|type)?|display|stage|(trial|test)?(part|type)|condition")
_NO_ANSWER_CODES = (-9999, -999, -99, -88, -77, -9, 99, 999, 9999)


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
    survey = qualtrics.is_qualtrics(sheet)
    if survey:
        sheet = qualtrics.responses(sheet, notes)
    elif reading.get("layout") in (None, "transposed"):
        sheet = raters_in_rows(sheet)
    sheet = _without_practice(_without_totals(sheet, notes), notes)
    sheet = _chosen_rows(sheet, reading.get("raters"), notes)
    if sheet.cells.empty:
        return "", pd.DataFrame()
    if survey and reading.get("layout") != "long":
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


def _without_totals(sheet: Sheet, notes: Notes) -> Sheet:
    """The sheet without rows labelled `Mean` or `Total`, a label that data would repeat."""
    for column in sheet.columns[:3]:
        totals = sheet.marked(column, lambda text: is_a(words.SUMMARY, text))
        if totals.any() and sheet.cells.loc[totals, column].is_unique:
            notes.skipped["row(s) of totals or averages"] += int(totals.sum())
            sheet = sheet.keep(~totals)
    return sheet


def _without_practice(sheet: Sheet, notes: Notes) -> Sheet:
    for column in sheet.columns:
        if key(column) in ("practice", "ispractice"):
            practice = sheet.marked(column, lambda text: text.lower() in ("true", "1", "yes"))
        elif is_a(_PHASE, column):
            practice = sheet.marked(column, lambda text: key(text).startswith("practi"))
        else:
            continue
        notes.skipped["practice row(s)"] += int(practice.sum())
        sheet = sheet.keep(~practice)
    return sheet


def _chosen_rows(sheet: Sheet, wanted: Any, notes: Notes) -> Sheet:
    """The rows that meet every `COLUMN=VALUE`; a value may be a list or a range `LOW:HIGH`."""
    conditions: dict[str, list[str]] = {}
    if isinstance(wanted, Mapping):
        for name, value in wanted.items():
            several = isinstance(value, Iterable) and not isinstance(value, str)
            conditions[name] = list(map(str, value if several else [value]))
    else:
        for condition in [wanted] if isinstance(wanted, str) else wanted or ():
            name, equals, value = condition.partition("=")
            if not equals:
                raise UsageError(f"--raters takes COLUMN=VALUE, not '{condition}'")
            conditions.setdefault(name, []).extend(dict.fromkeys([value, *value.split(",")]))

    for name, values in conditions.items():
        column = named_column(sheet, name.strip(), "--raters")
        spelled = {_plain_value(value) for value in values}
        kept = sheet.holds(column, spelled, _plain_value)
        for value in spelled:
            if span := re.fullmatch(r"(-?\d+\.?\d*)?:(-?\d+\.?\d*)?", value):
                level = numbers(sheet, column)
                kept |= (level >= float(span[1] or "-inf")) & (level <= float(span[2] or "inf"))
        if not kept.any() and not any("row has" in text for text in notes.said):
            held = listed(sheet.text(column).cat.categories)
            notes.say(f"In {sheet.name} no row has {column}={values[0]}; it holds {held}.")
        notes.skipped[f"row(s) with another {column}"] += int((~kept).sum())
        sheet = sheet.keep(kept)
    return sheet


def _plain_value(text: str) -> str:
    return words.plain_id(words.tidy(text)).casefold()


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
        _refuse_codes(sheet, long["rating"])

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
        _refuse_hidden_traits(sheet, long)
    elif named and "trait" in long and long["trait"].nunique() > 1:
        raise UsageError(
            f"--trait names the trait of a file that has only one, but {sheet.name} has "
            f"{listed(long['trait'].unique())}"
        )
    if named or "trait" not in long:
        long["trait"] = constant(named or title)
    return long[[*CANONICAL, *(column for column in long if column not in CANONICAL)]]


def _refuse_codes(sheet: Sheet, ratings: pd.Series) -> None:
    """A −99 among ratings from 1 to 7 would wreck a mean without a sign."""
    low, high = ratings.min(), ratings.max()
    for code in {low, high} & {*_NO_ANSWER_CODES}:
        rest = ratings[~ratings.isin([low, high] if low < -8 and high > 100 else [code])]
        if len(rest) > len(ratings) / 2 and (
            rest.min() >= 0 if code < 0 else rest.max() < code / 9
        ):
            raise sheet.error(
                f"{code:g} lies far outside the other ratings ({rest.min():g} to {rest.max():g}); "
                f"pass --missing={code:g} if it means no answer, or --missing=NA if it is a rating",
                (ratings == code).idxmax(),
            )


def _refuse_hidden_traits(sheet: Sheet, long: pd.DataFrame) -> None:
    """Stop if a column that we do not know seems to tell several questions apart."""
    others = [column for column in long.columns if column not in CANONICAL]
    if not others:
        return
    first = long[~long["repeat"]]
    again = first.duplicated(["stimulus", "rater"]).mean()
    within_raters = again >= 0.4 and (first["rater"] != "").any()
    for column in others:
        levels = first[column].nunique()
        if not 1 < levels <= 100 or key(column).startswith(("rt", "trial")):
            continue
        traits = sum(bool(words.TRAIT_LABEL.search(key(name))) for name in first[column].unique())
        telling = traits >= levels / 2 and (
            first.groupby("stimulus", observed=True)[column].nunique().max() > 1
        )
        if within_raters and levels <= 2 / (1 - again):
            telling |= first.duplicated(["stimulus", "rater", column]).mean() < again / 2
        if telling:
            raise sheet.error(
                f"stimuli were rated under each value of the column '{column}' "
                f"({listed(first[column].unique(), 4)}). If those are traits, pass --trait-column "
                f"'{column}'; if there is only one trait, name it with --trait"
            )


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
