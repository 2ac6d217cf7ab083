"""What `study.toml` may hold. A mistake in it is reported under its key."""

import difflib
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from facevalue.errors import FacevalueError

FORMAT = 1
RANGES = {"slider": (0, 100), "likert": (1, 7)}
MAX_ANSWER = 5000  # characters

Text = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=0, le=10_000)]
Positive = Annotated[int, Field(ge=1, le=100_000)]
Minutes = Annotated[float, Field(gt=0, le=100_000)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Recruitment(_Section):
    """What may change while the study runs."""

    raters: Positive
    minutes: Minutes
    idle_minutes: Minutes
    completion_code: Text
    prolific_only: bool


class Design(_Section):
    scale: Literal["slider", "likert"]
    groups: Annotated[list[Annotated[list[Text], Field(min_length=1)]], Field(min_length=1)]
    faces: Positive
    repeats: Count
    examples: Count
    practice: Count
    exposure_ms: Count
    counterbalance: bool


class Scale(_Section):
    """How one trait is asked."""

    question: Text
    low: Text
    high: Text
    show_number: bool = False


class Question(_Section):
    """One question of the closing survey."""

    name: Text
    question: Text
    kind: Literal["text", "number", "one", "many"] = "text"
    choices: list[Text] = []
    required: bool = False


class Config(_Section):
    format: int
    title: Text
    agreement: str
    recruitment: Recruitment
    design: Design
    traits: dict[Text, Scale]
    survey: list[Question] = []


# The columns of the participants' table that come before the survey's answers.
RESERVED = (
    *("rater", "outcome", "traits", "test_retest", "trials", "started", "minutes"),
    *("completed", "platform_id", "study_id", "session_id"),
)


def read_text(path: Path) -> str:
    """One of the files that users edit."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError as error:
        raise FacevalueError(f"{path} is missing from the study folder") from error
    except UnicodeDecodeError as error:
        raise FacevalueError(f"{path} is not UTF-8 text; save it again as UTF-8") from error


def parse_config(text: str, path: Path) -> Config:
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise FacevalueError(f"{path} is not valid TOML: {error}") from error
    if isinstance(values.get("format"), int) and values["format"] != FORMAT:
        raise FacevalueError(
            f"{path}: format is {values['format']}, but this facevalue reads format {FORMAT}; "
            "if a later release made the study, upgrade facevalue"
        )
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        mistakes = _explain(error)
    else:
        mistakes = _contradictions(config)
    if mistakes:
        raise FacevalueError(f"{path}: " + "; ".join(mistakes))
    return config


def _explain(error: ValidationError) -> list[str]:
    problems = {_key(problem["loc"]): problem for problem in error.errors()}
    missing = [key for key, problem in problems.items() if problem["type"] == "missing"]
    mistakes = []
    for key, problem in problems.items():
        if problem["type"] == "extra_forbidden":
            meant = difflib.get_close_matches(key, missing, n=1)
            missing = [other for other in missing if other not in meant]
            mistakes.append(f"{key} is not a setting" + "".join(f" ({k}?)" for k in meant))
        elif problem["type"] != "missing":
            mistakes.append(f"{key} is {problem['input']!r}, but {problem['msg'].lower()}")
    return mistakes + [f"{key} is missing" for key in missing]


def _key(place: tuple[Any, ...]) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    return "".join(parts).removeprefix(".")


def _contradictions(config: Config) -> list[str]:
    design, mistakes = config.design, []
    asked = {trait for group in design.groups for trait in group}
    for trait in sorted(asked - set(config.traits)):
        mistakes.append(f"design.groups names '{trait}', but there is no [traits.{trait}]")
    for trait in sorted(set(config.traits) - asked):
        mistakes.append(f"traits.{trait} is in none of design.groups, so nobody would rate it")
    if any(len(set(group)) < len(group) for group in design.groups):
        mistakes.append("design.groups has a trait twice in one group")
    if design.repeats > design.faces:
        mistakes.append(f"design.repeats is {design.repeats}, more than design.faces")
    names = list(RESERVED)
    for number, question in enumerate(config.survey, start=1):
        if question.name in names:
            mistakes.append(f"survey[{number}].name is '{question.name}', which is taken")
        if bool(question.choices) != (question.kind in ("one", "many")):
            mistakes.append(f"survey[{number}].choices goes with kind 'one' or 'many', always")
        names.append(question.name)
    return mistakes
