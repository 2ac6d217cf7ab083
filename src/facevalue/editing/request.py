"""What the user asks for: which traits to move, to which levels, and which to hold."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from facevalue.errors import UsageError
from facevalue.traits.model import TraitModel
from facevalue.traits.names import match_trait
from facevalue.traits.reference import reference_features

Kind = Literal["shift", "target", "gain"]
Amounts = Mapping[str, float | Iterable[float]] | None  # for each trait, one amount or a continuum
Hold = str | Iterable[str] | None

DEFAULT_HOLDS = ("age", "gender", "skin-color")
MAX_LEVELS = 10_000
MAX_FRAMES = 200
MAX_AMOUNT = {"shift": 100, "target": 1e9, "gain": 100}

# A default hold is released for a trait that largely is it: these, and any as closely related.
_RELEASED = {"age": {"cute", "youthful-attractiveness"}, "gender": {"long-haired", "dominance"}}
_RELATED = 0.8


@dataclass(frozen=True)
class Move:
    trait: str
    kind: Kind
    amount: float  # a shift is in SD, a target on the rating scale, and a gain is the paper's β


@dataclass(frozen=True)
class Level:
    """One picture to make."""

    moves: tuple[Move, ...]
    held: tuple[str, ...]

    @property
    def moved(self) -> tuple[str, ...]:
        return tuple(move.trait for move in self.moves)

    @property
    def name(self) -> str:
        """For a file's name, such as `dominant+1_age=40`."""
        forms = {"shift": "{}{:+.10g}", "target": "{}={:.10g}", "gain": "{}-gain{:+.10g}"}
        return "_".join(
            forms[move.kind].format(re.sub(r"[^\w-]", "-", move.trait)[:24], move.amount)
            for move in self.moves
        )

    def wanted_scores(self, model: TraitModel) -> dict[str, float]:
        """The score that each shift or target asks of a new face, which starts from the mean."""
        scores = {}
        for move in self.moves:
            column = model.traits.index(move.trait)
            if move.kind == "shift":
                scores[move.trait] = float(model.mean[column] + move.amount * model.sd[column])
            elif move.kind == "target":
                scores[move.trait] = move.amount
        return scores


@dataclass(frozen=True)
class Request:
    levels: tuple[Level, ...]  # every combination of the amounts; one, with no moves, of none

    @property
    def moved(self) -> tuple[str, ...]:
        return self.levels[0].moved

    @property
    def held(self) -> tuple[str, ...]:
        return self.levels[0].held

    def continuum(self) -> tuple[Level, ...]:
        """The levels, which must lie along one line to be played as an animation."""
        axes = zip(*(level.moves for level in self.levels), strict=True)
        if sum(len(set(axis)) > 1 for axis in axes) > 1 or not self.moved:
            raise UsageError("an animation plays one continuum; write a grid to a folder")
        if len(self.levels) > MAX_FRAMES:
            raise UsageError(f"an animation takes up to {MAX_FRAMES} levels; write to a folder")
        return self.levels


def parse_request(
    model: TraitModel,
    *,
    shift: Amounts = None,
    target: Amounts = None,
    gain: Amounts = None,
    hold: Hold = None,
) -> Request:
    """Check the traits and amounts, and lay them out as a grid."""
    asked: dict[Kind, Amounts] = {"shift": shift, "target": target, "gain": gain}
    axes: dict[str, list[Move]] = {}
    for kind, amounts in asked.items():
        if not isinstance(amounts, Mapping | None):
            raise UsageError(f"{kind} takes traits and amounts, such as {{'dominant': 1}}")
        for name, values in (amounts or {}).items():
            trait = match_trait(name, model.traits)
            if trait in axes:
                raise UsageError(f"{trait} is asked for twice; give it one shift, target or gain")
            axes[trait] = [Move(trait, kind, value) for value in _numbers(values, trait, kind)]
    if (count := math.prod(map(len, axes.values()))) > MAX_LEVELS:
        raise UsageError(f"that grid has {count:,} levels; the limit is {MAX_LEVELS:,}")
    held = _held(hold, list(axes), model)
    return Request(tuple(Level(moves, held) for moves in itertools.product(*axes.values())))


def default_holds(moved: Sequence[str], model: TraitModel) -> tuple[str, ...]:
    """What stays the same when these traits move and the user names nothing to hold."""
    if not moved:
        return ()
    holds = [trait for trait in DEFAULT_HOLDS if trait in model.traits and trait not in moved]
    scores = model.select([*holds, *moved]).predict(reference_features())
    with np.errstate(invalid="ignore", divide="ignore"):
        related = abs(np.atleast_2d(np.corrcoef(scores.T))[: len(holds), len(holds) :]) >= _RELATED
    return tuple(
        trait
        for trait, row in zip(holds, related, strict=True)
        if not row.any() and _RELEASED.get(trait, set()).isdisjoint(moved)
    )


def _held(hold: Hold, moved: Sequence[str], model: TraitModel) -> tuple[str, ...]:
    if hold is None:
        return default_holds(moved, model)
    names = [name.strip() for name in (hold.split(",") if isinstance(hold, str) else hold)]
    if [name.casefold() for name in names] == ["none"]:
        return ()
    held = tuple(dict.fromkeys(match_trait(name, model.traits) for name in names if name))
    if both := [trait for trait in held if trait in moved]:
        raise UsageError(f"{both[0]} cannot be both moved and held; take it out of --hold")
    return held


def _numbers(values: float | Iterable[float], trait: str, kind: Kind) -> list[float]:
    listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    try:
        numbers = [float(f"{float(value):.10g}") + 0.0 for value in listed]  # and no -0
    except (TypeError, ValueError):
        raise UsageError(f"the {kind} of {trait} must be a number or a list of numbers") from None
    if not numbers:
        raise UsageError(f"the {kind} of {trait} has no amount")
    if not all(abs(number) <= MAX_AMOUNT[kind] for number in numbers):
        raise UsageError(f"the {kind} of {trait} must be a number within ±{MAX_AMOUNT[kind]:g}")
    return list(dict.fromkeys(numbers))
