"""Qualtrics exports, and the table that says which stimulus each of their columns showed."""

import re
from collections import defaultdict

import pandas as pd

from facevalue.files import StrPath
from facevalue.judgments import words
from facevalue.judgments.columns import find_column, is_numeric, stack
from facevalue.judgments.layouts import read_wide, row_names, trait_label
from facevalue.judgments.platforms import column_keys
from facevalue.judgments.reading import Notes, Reading, listed
from facevalue.judgments.sheet import Sheet
from facevalue.judgments.sheets import read_sheet
from facevalue.judgments.words import is_missing, key

_LOOPED = re.compile(r"[Xx]?(\d+)_(.*[^\W\d_].*)")  # 8_trust: the loop's row, the question's tag
_NO_ANSWER = re.compile(r"(?i).*_((first|last).click|page.submit|click.count|text|do(_.*)?)")
_METADATA = re.compile(
    "(start|end|recorded)date|status|ipaddress|progress|durationinseconds|recipient.*|"
    "externalreference|externaldatareference|location(lat|long)itude|distributionchannel|"
    "userlanguage|qrecaptchascore"
)
# Status, as text or as its number: previews, tests and spam.
_NOT_DATA = re.compile(r".*(preview|test|spam).*|1|2|8|9|12|17", re.I)
_MAP_ADVICE = (
    "pass --stimuli map.csv, a table with the columns loop and stimulus, "
    "and rows such as 8,anna.jpg"
)


def is_qualtrics(sheet: Sheet) -> bool:
    keys = column_keys(sheet).keys()
    if "responseid" in keys and (
        {"startdate", "status", "progress", "finished"} & keys
        or any(map(_LOOPED.fullmatch, sheet.columns))
    ):
        return True
    return any("ImportId" in str(text) for text in sheet.cells.iloc[:3, 0])


def responses(sheet: Sheet, notes: Notes) -> Sheet:
    """The rows that are people's answers."""
    keys = column_keys(sheet)
    imports = sheet.marked(sheet.columns[0], lambda text: "ImportId" in text)
    headers = imports.copy()
    headers[:-1] |= imports[1:]
    if "responseid" in keys:
        headers |= sheet.marked(keys["responseid"], lambda text: key(text) == "responseid")
    sheet = sheet.keep(~headers)
    for column in ("status", "distributionchannel"):
        if column in keys:
            trial = sheet.marked(keys[column], lambda t: _NOT_DATA.fullmatch(words.plain_id(t)))
            notes.skipped["preview, test or spam response(s)"] += int(trial.sum())
            sheet = sheet.keep(~trial)
    return sheet


def read_qualtrics(sheet: Sheet, reading: Reading, notes: Notes) -> pd.DataFrame:
    rater = column_keys(sheet).get("responseid")
    if reading.get("rater_column") or rater is None:
        rater = find_column(sheet, "rater", reading)
    # Addresses and names have no place in a table that will be shared.
    sheet = sheet.drop(
        [
            column
            for column in sheet.columns
            if column != rater and (words.is_a(_METADATA, column) or _NO_ANSWER.fullmatch(column))
        ]
    )
    looped = {column: found for column in sheet.columns if (found := _LOOPED.fullmatch(column))}
    path = reading.get("stimuli")
    if path is None:
        if looped:
            column, found = next(iter(looped.items()))
            raise sheet.error(
                f"in the column '{column}', {found[1]} is a row of the survey's loop and not a "
                f"file name; {_MAP_ADVICE}"
            )
        if sum(bool(re.match(r"Q(ID)?\d", column)) for column in sheet.columns) > 1 and not any(
            words.IMAGE_SUFFIX.search(column) or words.is_a(words.STIMULUS_LABEL, column)
            for column in sheet.columns
        ):
            raise sheet.error(
                "its columns are named after questions, not stimuli; pass --stimuli map.csv, a "
                "table with the columns question, stimulus and trait, and rows such as "
                "Q8,anna.jpg,warm"
            )
        finished = [column for column in sheet.columns if key(column) == "finished"]
        return read_wide(sheet.drop(finished), rater, reading, notes)

    shown = stimulus_map(path)
    across = {column: shown[column] for column in sheet.columns if column in shown}
    across = across or _loop_labels(sheet, looped, shown, reading, notes)
    if not across:
        raise sheet.error(f"none of its columns is in {path}, which names {listed(shown)}")
    down = {"rater": rater or row_names(sheet), "trait": find_column(sheet, "trait", reading)}
    if down["trait"] is not None:
        across = {column: {"stimulus": label["stimulus"]} for column, label in across.items()}
    return stack(sheet, across, down, reading, notes)


def _loop_labels(
    sheet: Sheet,
    looped: dict[str, re.Match[str]],
    shown: dict[str, dict[str, str]],
    reading: Reading,
    notes: Notes,
) -> dict[str, dict[str, str]]:
    """Each question of the loop is a trait, and each row of the loop a stimulus."""
    questions = defaultdict(list)
    for column, found in looped.items():
        questions[found[2]].append(column)
    if wanted := reading.get("rating_column"):
        tags = [tag for tag in questions if key(wanted) in (key(tag), key(tag.removesuffix("_1")))]
        if not tags:
            raise sheet.error(f"its loop has no question '{wanted}'; it has {listed(questions)}")
    else:
        tags = [tag for tag in questions if any(is_numeric(sheet, c) for c in questions[tag])]
        if not tags and looped:
            raise sheet.error(
                "the answers are words, not numbers; export again with 'Use numeric values'"
            )
    if left := [tag for tag in questions if tag not in tags]:
        notes.say(f"Questions of the loop not taken for ratings: {listed(left)}.")

    across = {}
    for tag in tags:
        # A question with one slider still numbers it.
        name = tag if f"{tag[:-1]}2" in questions else tag.removesuffix("_1")
        for column in questions[tag]:
            row = str(int(looped[column][1]))
            if row in shown:
                across[column] = (
                    trait_label(name, {"trait": None}, alone=len(tags) == 1) | shown[row]
                )
            elif not sheet.marked(column, is_missing).all():
                raise sheet.error(
                    f"the column '{column}' is row {row} of the loop, "
                    f"which {reading['stimuli']} does not list; add it"
                )
    return across


def stimulus_map(path: StrPath) -> dict[str, dict[str, str]]:
    """For each label in the ratings, the stimulus that it stands for, and perhaps the trait."""
    sheet = read_sheet(path)
    if len(sheet.columns) < 2:
        raise sheet.error("it needs two columns, such as loop and stimulus, with a header")
    trait = next((c for c in sheet.columns if words.is_a(words.ROLES["trait"], c)), None)
    stimulus = find_column(sheet, "stimulus", {}) or sheet.columns[1]
    label = next((c for c in sheet.columns if c not in (stimulus, trait)), None)
    if label is None or label.isdecimal():
        raise sheet.error("it needs a header, and a column such as loop beside the stimulus")
    columns = {"label": label, "stimulus": stimulus, **({"trait": trait} if trait else {})}
    table = pd.DataFrame({role: sheet.text(column) for role, column in columns.items()})
    shown: dict[str, dict[str, str]] = {}
    for row, cells in table[table["label"] != ""].iterrows():
        entry = {role: str(cells[role]) for role in columns}
        name = words.plain_id(entry.pop("label"))
        name = str(int(name)) if name.isdecimal() else name
        if not all(entry.values()) or shown.setdefault(name, entry) != entry:
            raise sheet.error(f"'{name}' must stand for exactly one stimulus", row)
    return shown
