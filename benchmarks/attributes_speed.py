"""`measure` against the baseline of `rate`, and the time of the cross-validations.

The baseline is the plain fp32 `transformers` pipeline of the backbone, file to features. It finds
no faces.

FACEVALUE_DATA=... python benchmarks/attributes_speed.py
"""

import functools
import os
from pathlib import Path

import numpy as np
from baseline import load_pipeline, seconds

import facevalue
from facevalue import omi
from facevalue.attributes.reference import reference_attributes
from facevalue.stats.network import cross_validate
from facevalue.traits.factors import factor_scores


def against_baseline(london: list[Path]) -> None:
    """The best of three rounds each, taken in turns, since a busy core slows PyTorch most."""
    both = load_pipeline(), facevalue.measure
    for name, paths in {"OMI, 1024 px": omi.images(range(1, 17)), "London": london[:16]}.items():
        rounds = [[seconds(functools.partial(run, paths)) for run in both] for _ in range(3)]
        slow, fast = np.min(rounds, axis=0) / len(paths)
        each = f"measure {fast * 1e3:.0f} ms a face, baseline {slow * 1e3:.0f} ms"
        print(f"{name}: {each}, {slow / fast:.1f}x")


def cross_validations() -> None:
    stimuli, attributes = reference_attributes()
    scaled = facevalue.load_attribute_model().ranges.scale(attributes)
    scores = np.asarray(factor_scores(omi.means()).loc[stimuli])
    taken = seconds(lambda: cross_validate(scaled, scores), 2)
    print(f"100 linear cross-validations: {taken:.2f} s")


if __name__ == "__main__":
    smiling = sorted((Path(os.environ["FACEVALUE_DATA"]) / "london" / "smiling").glob("*.jpg"))
    against_baseline(smiling)
    cross_validations()
