"""A study folder, read and checked."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from facevalue.errors import UsageError
from facevalue.files import StrPath
from facevalue.study.config import Config, parse_config, read_text
from facevalue.study.stimuli import Stimulus, read_stimuli

CONFIG, STIMULI, IMAGES, DATABASE = "study.toml", "stimuli.csv", "images", "responses.sqlite"
TEXTS = ("consent.md", "instructions.md", "debrief.md")


@dataclass(frozen=True, eq=False)
class Study:
    folder: Path
    config: Config
    stimuli: list[Stimulus]  # the rated ones first; a "face" is a place in this list

    @cached_property
    def rated(self) -> list[Stimulus]:
        return [stimulus for stimulus in self.stimuli if stimulus.role == "rated"]

    @cached_property
    def practice(self) -> np.ndarray:
        return np.arange(len(self.rated), len(self.stimuli))

    @cached_property
    def identity(self) -> np.ndarray:
        """Per rated face, a number shared by those of which a participant may see only one."""
        if not self.config.design.counterbalance:
            return np.arange(len(self.rated))
        return _numbered([stimulus.identity for stimulus in self.rated])

    @cached_property
    def level(self) -> np.ndarray:
        """Per rated face, a number shared by those that were edited alike."""
        return _numbered([repr(sorted(stimulus.asked.items())) for stimulus in self.rated])

    @cached_property
    def faces(self) -> int:
        """How many faces one participant rates."""
        return min(self.config.design.faces, int(self.identity.max()) + 1)

    def image(self, face: int) -> Path:
        return self.folder / IMAGES / self.stimuli[face].image

    def fixed_settings(self) -> dict[str, Any]:
        """All that must not change once there are responses, under the names that users see."""
        settings = {f"design.{key}": value for key, value in self.config.design}
        for trait, scale in self.config.traits.items():
            settings |= {f"traits.{trait}.{key}": value for key, value in scale}
        for stimulus in self.stimuli:
            identity = [stimulus.identity] if self.config.design.counterbalance else []
            settings[f"the row of {stimulus.file} in {STIMULI}"] = ",".join(
                [stimulus.image, stimulus.role, *identity]
            )
        return settings


def load_study(folder: StrPath) -> Study:
    path = Path(folder)
    if not (path / CONFIG).is_file():
        raise UsageError(f"{folder} holds no {CONFIG}; make a study with `facevalue study new`")
    config = parse_config(read_text(path / CONFIG), path / CONFIG)
    return Study(path, config, read_stimuli(path / STIMULI))


def _numbered(names: list[str]) -> np.ndarray:
    return np.unique(names, return_inverse=True)[1]
