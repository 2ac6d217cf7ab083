"""`--where`: the ranges of perceived traits within which new faces must lie."""

import math
from collections.abc import Mapping

from facevalue.editing.request import Request
from facevalue.errors import UsageError
from facevalue.traits.model import TraitModel
from facevalue.traits.names import match_trait
from facevalue.traits.reference import reference_features

Where = Mapping[str, tuple[float | None, float | None]] | None  # None leaves an end open
Ranges = dict[str, tuple[float, float]]

ADULT = 20  # years as perceived: 18, and a margin for the predictor's error


def parse_ranges(where: Where, model: TraitModel, request: Request, *, adults: bool) -> Ranges:
    """Check the ranges. With `adults`, add one for age, unless a younger face was asked for."""
    if not isinstance(where, Mapping | None):
        raise UsageError("where takes traits and ranges, such as {'age': (20, 35)}")
    ranges: Ranges = {}
    for name, ends in (where or {}).items():
        trait = match_trait(name, model.traits)
        if trait in ranges:
            raise UsageError(f"{trait} has two ranges; give it one")
        ranges[trait] = _range(trait, ends, model)
    ages = [level.wanted_scores(model).get("age", ADULT) for level in request.levels]
    if adults and "age" not in ranges and min(ages) >= ADULT:
        ranges["age"] = (ADULT, math.inf)
    return ranges


def outside(scores: Mapping[str, float], ranges: Ranges) -> str | None:
    """The first trait whose score is not in its range."""
    misses = (trait for trait, (low, high) in ranges.items() if not low <= scores[trait] <= high)
    return next(misses, None)


def _range(
    trait: str, ends: tuple[float | None, float | None], model: TraitModel
) -> tuple[float, float]:
    try:
        first, last = () if isinstance(ends, str) else ends
        low = -math.inf if first is None else float(first)
        high = math.inf if last is None else float(last)
    except (TypeError, ValueError):
        raise UsageError(f"the range of {trait} must be two numbers, such as (20, 35)") from None
    if not low < high:
        raise UsageError(f"the range of {trait} must run from low to high, not {low:g}:{high:g}")
    head = model.select([trait])
    scores, margin = head.predict(reference_features()), head.sd[0] / 2
    if high < scores.min() - margin or low > scores.max() + margin:
        raise UsageError(
            f"no face lies in that range of {trait}: its scores run from about "
            f"{scores.min():.3g} to {scores.max():.3g}"
        )
    return low, high
