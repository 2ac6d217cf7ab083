"""`study new`: write a study folder for one of the two papers' procedures."""

import json
import logging
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2

from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath
from facevalue.photos.collect import Photos, collect
from facevalue.study.config import FORMAT, parse_config
from facevalue.study.folder import CONFIG, IMAGES, STIMULI, TEXTS
from facevalue.study.scales import default_scale, trait_name
from facevalue.study.stimuli import Stimulus, copy_stimuli, write_stimuli

logger = logging.getLogger(__name__)

_TEMPLATES = Path(__file__).with_name("templates")
_RATERS = {"peterson": 30, "vernon": 10}  # Vernon et al. had 30 people in three groups
_MOST_FACES = 100


def new_study(
    folder: StrPath,
    photos: Photos,
    traits: str | Iterable[str] | None = None,
    *,
    preset: str = "peterson",
    raters: int | None = None,
    practice: Photos | None = None,
    exposure: int = 0,
    counterbalance: bool = False,
    prolific: str | None = None,
) -> Path:
    """Write a study in which people rate `photos` on `traits`, ready to edit and to serve.

    `exposure` is in milliseconds, and `prolific` is the study's completion code on Prolific.
    """
    target = Path(folder)
    if preset not in _RATERS:
        raise UsageError(f"unknown preset '{preset}'; choose {' or '.join(_RATERS)}")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{folder} exists already; name a new folder for the study")
    groups = _groups(traits, preset)
    sources = list(collect(photos)), list(collect(practice)) if practice is not None else []
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
        draft = Path(scratch) / "study"
        stimuli = copy_stimuli(*sources, draft / IMAGES)
        design = _design(stimuli, preset, groups, exposure, counterbalance)
        text = _render_config(
            design=design,
            traits={t: default_scale(t, design["scale"]) for group in groups for t in group},
            raters=_RATERS[preset] if raters is None else raters,
            # Peterson et al. allowed 30 minutes for 120 trials.
            minutes=max(30, len(max(groups, key=len)) * (design["faces"] + design["repeats"]) // 4),
            code=prolific or secrets.token_hex(4).upper(),
            prolific_only=bool(prolific),
            open_questions=preset == "peterson",
        )
        try:
            parse_config(text, Path(CONFIG))
        except FacevalueError as error:
            raise UsageError(str(error)) from error
        (draft / CONFIG).write_text(text, encoding="utf-8")
        write_stimuli(stimuli, draft / STIMULI)
        for name in TEXTS:
            shutil.copyfile(_TEMPLATES / name, draft / name)
        target.mkdir(exist_ok=True)
        for entry in sorted(draft.iterdir(), key=lambda entry: entry.name == CONFIG):
            entry.rename(target / entry.name)  # the config comes last: it makes this a study
    return target


def _groups(traits: str | Iterable[str] | None, preset: str) -> list[list[str]]:
    """Peterson et al. gave each participant one trait; Vernon et al. one factor's traits."""
    named = traits.split(",") if isinstance(traits, str) else traits or []
    names = list(dict.fromkeys(trait_name(name) for name in named if name.strip()))
    if preset == "peterson":
        if not names:
            raise UsageError("name the traits to rate, such as --traits trustworthy,dominant")
        return [[name] for name in names]

    from facevalue.traits.factors import factor_loadings, top_traits

    if not names:
        return [list(top) for top in top_traits().values()]
    loadings = factor_loadings().abs()
    by_factor: dict[str, list[str]] = {}
    for name in names:
        factor = str(loadings.loc[name].idxmax()) if name in loadings.index else name
        by_factor.setdefault(factor, []).append(name)
    return list(by_factor.values())


def _design(
    stimuli: Sequence[Stimulus],
    preset: str,
    groups: list[list[str]],
    exposure: int,
    counterbalance: bool,
) -> dict[str, Any]:
    rated = [stimulus for stimulus in stimuli if stimulus.role == "rated"]
    if not rated:
        raise FacevalueError("none of the photos to rate could be read")
    available = len({s.identity for s in rated}) if counterbalance else len(rated)
    if counterbalance and available == len(rated):
        logger.warning(
            "No manifest says which photos show one person. To counterbalance, give them the "
            "same identity in %s.",
            STIMULI,
        )
    faces, spare = min(available, _MOST_FACES), len(stimuli) - len(rated)
    design = {"groups": groups, "faces": faces}
    design |= {"exposure_ms": exposure, "counterbalance": counterbalance}
    if preset == "vernon":
        return design | {
            "scale": "likert",
            "repeats": 0,
            "examples": 0,
            "practice": spare or min(6, faces),
        }
    return design | {
        "scale": "slider",
        # A fifth, as in the paper, but not so few that chance would exclude careful raters.
        "repeats": max(faces // 5, min(faces, 10)),
        "examples": min(25, available - faces + spare if exposure else available),
        "practice": spare,
    }


def _render_config(**values: Any) -> str:
    def toml(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)  # strings and lists read the same in both

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES), trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters["toml"] = toml
    environment.filters["toml_key"] = lambda key: (
        key if re.fullmatch(r"[a-z-]+", key) else toml(key)
    )
    return environment.get_template("study.toml.jinja").render(format=FORMAT, **values)
