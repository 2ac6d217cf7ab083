"""`study export`: the ratings in one file, and all that could identify a rater in another."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath, refuse_overwrite
from facevalue.study.collected import read_collected
from facevalue.study.folder import STIMULI, load_study
from facevalue.study.levels import compare_levels
from facevalue.tables import check_table_path, write_table


@dataclass(frozen=True)
class StudyExport:
    ratings: pd.DataFrame  # one a row, as `ratings` and `fit` read them
    participants: pd.DataFrame  # platform ids and survey answers: keep these private
    levels: pd.DataFrame  # what the levels asked of edited faces did to the ratings; else empty


def participants_path(output: StrPath) -> Path:
    return Path(output).with_stem(f"{Path(output).stem}-participants")


def export_study(
    folder: StrPath,
    output: StrPath | None = None,
    *,
    report: StrPath | None = None,
    unfinished: bool = False,
    answers: Sequence[str] = (),
) -> StudyExport:
    """The ratings of everyone who rated all their faces, or with `unfinished` of everyone.

    The participants' table is written beside `output`, with `-participants` added to its name.
    `answers` names survey questions to copy into the ratings, to tell populations of raters apart.
    """
    study = load_study(folder)
    answers = [answers] if isinstance(answers, str) else list(dict.fromkeys(answers))
    asked = [question.name for question in study.config.survey]
    if unknown := [name for name in answers if name not in asked]:
        raise UsageError(f"the survey has no question '{unknown[0]}'; it has {', '.join(asked)}")
    if output is not None:
        check_table_path(output)
        refuse_overwrite(output, [study.folder / STIMULI])
    if report is not None:
        from facevalue.reports.page import check_page_path

        check_page_path(report)
    collected = read_collected(study, unfinished=unfinished)
    if collected.ratings.empty:
        partial = collected.participants["trials"].sum() > 0 and not unfinished
        advice = "; --unfinished exports the ratings so far" if partial else ""
        raise FacevalueError(f"nobody has finished the ratings in {folder} yet{advice}")
    about = collected.participants.set_index("rater")[answers].add_prefix("rater_")
    ratings = collected.ratings.join(about, on="rater")
    if output is not None:
        write_table(ratings, output)
        write_table(collected.participants, participants_path(output))
    if report is not None:
        from facevalue.study.report import write_report

        write_report(study, collected, report)
    levels = compare_levels(study, collected.ratings).effects
    return StudyExport(ratings, collected.participants, levels)
