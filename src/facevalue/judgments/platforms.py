"""The trial-by-trial exports of jsPsych, Gorilla and PsychoPy."""

import html
import re
from pathlib import PurePath
from urllib.parse import unquote

import numpy as np
import pandas as pd

from facevalue.judgments import words
from facevalue.judgments.columns import find_column, holds_images, is_numeric, stack
from facevalue.judgments.layouts import trait_label
from facevalue.judgments.reading import Notes, Reading, listed, with_defaults
from facevalue.judgments.sheet import Sheet, recode
from facevalue.judgments.words import is_missing, key

_IMAGE_TAG = re.compile(r"""<img\b[^>]*?\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_NOT_RATINGS = "row(s) of instructions or other screens"


def column_keys(sheet: Sheet) -> dict[str, str]:
    return {key(column): column for column in reversed(sheet.columns)}


def is_jspsych(sheet: Sheet) -> bool:
    keys = column_keys(sheet)
    if "trialtype" not in keys:
        return False
    plugin = re.compile(r"(?i)[\w-]*-(response|likert)|instructions|preload")
    return bool(sheet.marked(keys["trialtype"], plugin.fullmatch).any()) or (
        {"trialindex", "timeelapsed"} <= keys.keys()
    )


def is_gorilla(sheet: Sheet) -> bool:
    keys = column_keys(sheet).keys()
    return "participantprivateid" in keys and bool({"zonetype", "responsetype"} & keys)


def is_psychopy(sheet: Sheet) -> bool:
    return bool(_components(sheet)) or "psychopyversion" in column_keys(sheet)


def image_named(text: str) -> str:
    """The file that a path, an address or an `<img>` tag shows."""
    if found := _IMAGE_TAG.search(text):
        text = html.unescape(found[1] or found[2] or found[3] or "")
    elif not re.match(r"https?://", text):
        return text
    return unquote(re.split(r"[?#]", text)[0])


def read_jspsych(sheet: Sheet, reading: Reading, notes: Notes) -> pd.DataFrame:
    keys = column_keys(sheet)
    reading = with_defaults(reading, stimulus_column=keys.get("stimulus"))
    if "rating" not in keys:
        answers = keys.get("response") or keys.get("buttonpressed")
        reading = with_defaults(reading, rating_column=answers)
    stimulus, rating = (_required(sheet, role, reading) for role in ("stimulus", "rating"))
    down: dict[str, str | pd.Series | None] = {
        role: find_column(sheet, role, reading) for role in ("trait", "rater", "repeat")
    }
    # Without ids, a new participant begins where the count of trials starts again.
    counter = sheet.text(keys.get("trialindex", keys["trialtype"]))
    order = pd.to_numeric(counter.astype(str), errors="coerce").ffill()
    runs = (order.diff() < 0).cumsum() + 1

    shown = sheet.marked(stimulus, lambda text: words.IMAGE_SUFFIX.search(image_named(text)))
    if not shown.any():
        shown = sheet.marked(stimulus, lambda text: not is_missing(text) and "<" not in text)
    answered = shown & ~sheet.marked(rating, is_missing)
    trials = _rating_trials(sheet.keep(answered), stimulus, rating, down["trait"] is not None)
    kinds = set(trials.text(keys["trialtype"]).cat.categories)
    unanswered = shown & ~answered & sheet.marked(keys["trialtype"], kinds.__contains__)
    notes.skipped["missing answer(s)"] += int(unanswered.sum())
    notes.skipped[_NOT_RATINGS] += len(sheet.cells) - len(trials.cells) - int(unanswered.sum())

    prompts = recode(trials.text(stimulus), _prompt)
    if down["trait"] is None and 1 < prompts.nunique() < trials.cells[stimulus].nunique() / 2:
        down["trait"] = prompts
        notes.say("The text shown with each face was taken for the trait.")
    if down["rater"] is None:
        names = PurePath(sheet.name).stem + ("" if runs.max() == 1 else "-" + runs.astype(str))
        down["rater"] = pd.Series(names, runs.index)[trials.cells.index].astype("category")
    long = stack(trials, {rating: {}}, {**down, "stimulus": stimulus}, reading, notes)
    buttons = long[keys["trialtype"]].str.contains("button", case=False).to_numpy(bool)
    if buttons.any() and key(rating) in ("response", "buttonpressed"):
        long["rating"] += buttons
        notes.say("jsPsych counts buttons from 0, so 1 was added: the first button is a 1.")
    return long


def _rating_trials(sheet: Sheet, stimulus: str, rating: str, has_traits: bool) -> Sheet:
    """Leave out instructions that show an example face, and tasks whose answers are no numbers."""
    kind = column_keys(sheet)["trialtype"]
    screens = pd.DataFrame(
        {
            "kind": sheet.text(kind),
            "prompt": recode(sheet.text(stimulus), _prompt),
            "face": recode(sheet.text(stimulus), image_named),
        }
    )
    for alike in (["kind"], ["kind", "prompt"]):
        faces = screens.groupby(alike, observed=True)["face"].transform("nunique").to_numpy()
        if faces.max(initial=0) > 2:
            sheet, screens = sheet.keep(faces > 1), screens[faces > 1]
    kinds = [
        name
        for name in screens["kind"].unique()
        if is_numeric(sheet.keep((screens["kind"] == name).to_numpy()), rating)
    ]
    if len(kinds) > 1 and not has_traits:
        raise sheet.error(
            f"faces were answered in trials of the types {listed(kinds)}; "
            f"keep those that are ratings with --raters {kind}={kinds[0]}"
        )
    return sheet.keep(screens["kind"].isin(kinds).to_numpy()) if kinds else sheet


def _prompt(text: str) -> str:
    """The words on a screen of HTML."""
    return words.tidy(html.unescape(re.sub(r"<[^>]*>", " ", text))) if "<" in text else ""


def read_gorilla(sheet: Sheet, reading: Reading, notes: Notes) -> pd.DataFrame:
    keys = column_keys(sheet)
    marks = {"zonetype": "responsesliderendvalue", "responsetype": "response"}
    answers = np.zeros(len(sheet.cells), bool)
    for column in marks.keys() & keys.keys():
        answers |= sheet.holds(keys[column], {marks[column]}, key)
    if not answers.any() and "zonetype" in keys:  # the older task builder's scales of buttons
        answers = sheet.marked(keys["zonetype"], lambda text: "ratingscale" in key(text))
    reading = with_defaults(
        reading, rater_column=keys["participantprivateid"], rating_column=keys.get("response")
    )
    notes.skipped[_NOT_RATINGS] += int((~answers).sum())
    trials = sheet.keep(answers)
    return _read_trials(trials, [_required(sheet, "rating", reading)], reading, notes)


def read_psychopy(sheet: Sheet, reading: Reading, notes: Notes) -> pd.DataFrame:
    if not _components(sheet) and find_column(sheet, "stimulus", reading) is None:
        return pd.DataFrame()  # a session that ended before its first trial
    if reading.get("rating_column") or not _components(sheet):
        columns = [_required(sheet, "rating", reading)]
    else:
        columns = [column for column in _components(sheet) if "prac" not in column.lower()]
        columns = columns or _components(sheet)
    return _read_trials(sheet, columns, reading, notes)


def _components(sheet: Sheet) -> list[str]:
    return [column for column in sheet.columns if re.fullmatch(r".+\.response", column, re.I)]


def _read_trials(sheet: Sheet, columns: list[str], reading: Reading, notes: Notes) -> pd.DataFrame:
    """The answers in these columns, on the rows that showed a stimulus."""
    if sheet.cells.empty:
        return pd.DataFrame()
    images = [column for column in sheet.columns if holds_images(sheet, column)]
    if len(images) > 1:
        images = [column for column in images if "prac" not in column.lower()]
    reading = with_defaults(reading, stimulus_column=images[0] if len(images) == 1 else None)
    stimulus = _required(sheet, "stimulus", reading)
    shown = ~sheet.marked(stimulus, is_missing)
    notes.skipped[_NOT_RATINGS] += int((~shown).sum())
    sheet = sheet.keep(shown)

    down = {role: find_column(sheet, role, reading) for role in ("trait", "rater", "repeat")}
    columns = [c for c in columns if not sheet.marked(c, is_missing).all()] or columns[:1]
    if (
        down["trait"]
        and np.sum([~sheet.marked(c, is_missing) for c in columns], 0).max(initial=0) > 1
    ):
        raise sheet.error(
            f"the columns {listed(columns)} could each hold the rating; "
            "choose one with --rating-column"
        )
    names = {column: re.sub(r"(?i)\.(response|keys)$", "", column) for column in columns}
    across = {c: trait_label(name, down, alone=len(columns) == 1) for c, name in names.items()}
    if len(columns) == 1 and key(columns[0]).startswith(("slider", "keyresp")):
        across = {columns[0]: {}}  # the builder's own name for a component names no trait
    person = pd.Series(PurePath(sheet.name).stem, sheet.cells.index, dtype="category")
    labels = {**down, "stimulus": stimulus, "rater": down["rater"] or person}
    return stack(sheet, across, labels, reading, notes)


def _required(sheet: Sheet, role: str, reading: Reading) -> str:
    column = find_column(sheet, role, reading)
    if column is None:
        raise sheet.error(
            f"cannot tell which column holds the {role}, among {listed(sheet.columns, 40)}; "
            f"name it with --{role}-column"
        )
    return column
