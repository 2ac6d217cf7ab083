"""Leaving out rows: totals, practice, and raters of another population."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from facevalue.errors import UsageError
from facevalue.judgments import words
from facevalue.judgments.columns import named_column, numbers
from facevalue.judgments.reading import Notes, listed
from facevalue.judgments.sheet import Sheet
from facevalue.judgments.words import is_a, key

_PHASE = re.compile("task|phase|block(name|type)?|display|stage|(trial|test)?(part|type)|condition")


def without_totals(sheet: Sheet, notes: Notes) -> Sheet:
    """The sheet without rows labelled `Mean` or `Total`, a label that data would repeat."""
    for column in sheet.columns[:3]:
        totals = sheet.marked(column, lambda text: is_a(words.SUMMARY, text))
        if totals.any() and sheet.cells.loc[totals, column].is_unique:
            notes.skipped["row(s) of totals or averages"] += int(totals.sum())
            sheet = sheet.keep(~totals)
    return sheet


def without_practice(sheet: Sheet, notes: Notes) -> Sheet:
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


def chosen_rows(sheet: Sheet, wanted: Any, notes: Notes) -> Sheet:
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
