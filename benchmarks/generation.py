"""How new, how varied and how far apart generated faces are, to judges with no part in them.

python benchmarks/generation.py identity [FOLDER]    200 faces; FOLDER gets contact sheets
python benchmarks/generation.py levels [TRAIT ...]   sets asked to be 2 SD apart
python benchmarks/generation.py screen               faults that the screen was not fitted on
python benchmarks/generation.py speed
"""

import re
import statistics
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from judges import _ridge, identities, judge, omi_identities
from PIL import Image, ImageDraw
from scipy.spatial.distance import cdist, pdist

import facevalue
from facevalue import omi

TRAITS = ("trustworthy", "dominant", "attractive", "age", "gender", "weight", "outgoing")
SEED = 3000


def identity(sheets: str | None = None) -> None:
    made = facevalue.generate(200, seed=SEED)
    new, known = identities(map(np.asarray, made.images)), omi_identities()
    nearest, between = cdist(new, known).min(axis=1), pdist(new)
    among_omi = np.sort(cdist(known, known))[:, 1]
    print(f"to the nearest OMI face: median {np.median(nearest):.2f}, least {nearest.min():.2f}")
    print(f"  (from an OMI face to the nearest other: median {np.median(among_omi):.2f})")
    print(f"between generated faces: mean {between.mean():.2f}, least {between.min():.2f}")
    print(f"  (between OMI's adults: mean {pdist(known[omi.means()['age'] >= 20]).mean():.2f})")
    print(f"hosts: {made.manifest['source'].str.split('+').str[0].nunique()}")
    for first in range(0, len(made.images), 20) if sheets else ():
        sheet = Image.new("RGB", (5 * 400, 4 * 400))
        for place, image in enumerate(made.images[first : first + 20]):
            corner = (place % 5 * 400, place // 5 * 400)
            sheet.paste(image.resize((400, 400)), corner)
            label = made.manifest["source"][first + place].replace("omi-", "")
            ImageDraw.Draw(sheet).text(corner, label, font_size=24, stroke_width=2, stroke_fill=0)
        sheet.save(Path(sheets, f"generated-{first:03d}.png"), compress_level=1)


def levels(*traits: str) -> None:
    """The judge is fitted without the donors of either set, whose ratings it would remember."""
    sd, rows = omi.means().std(), {}
    for trait in traits or TRAITS:
        sets = [facevalue.generate(12, shift={trait: shift}, seed=SEED) for shift in (-1, 1)]
        both = pd.concat(each.manifest for each in sets)
        donors = {int(number) for number in re.findall(r"\d+", " ".join(both["source"]))}
        judged = judge((np.asarray(image) for each in sets for image in each.images), donors)
        gap = (judged[12:].mean() - judged[:12].mean()) / sd
        held = both["held"].iloc[0].split(",")
        shown = [trait, *held]
        predicted = (sets[1].manifest[shown].mean() - sets[0].manifest[shown].mean()) / sd
        rows[trait] = {
            "judged apart": gap[trait],
            "rated faces, judged apart": 2 * _slope_of_judge(trait),
            "predicted apart": predicted[trait],
            "limited": both["limited"].mean(),
            "held, judged apart": gap[held].abs().mean(),
            "held, predicted apart": predicted[held].abs().mean(),
        }
    print(pd.DataFrame(rows).T.astype(float).round(2).to_string())


def _slope_of_judge(trait: str) -> float:
    """How much of a difference between rated adults the judge sees, each left out of its fit."""
    means = omi.means()
    judged = _ridge(frozenset()).left_out[:, means.columns.get_loc(trait)]
    adult = means["age"] >= 20
    return np.polyfit(means[trait][adult], judged[adult], 1)[0]


def screen() -> None:
    sys.path.append(str(Path(__file__).parents[1] / "scripts"))
    from parameters.screening import features, pairs

    from facevalue.generation.screening import has_artefact

    dropped = defaultdict(list)
    for fault, sound, spoilt in pairs(SEED, range(150)):
        dropped["no fault"].append(has_artefact(features(sound)))
        dropped[fault].append(has_artefact(features(spoilt)))
    for fault, verdicts in dropped.items():
        print(f"{fault:10}{sum(verdicts):4} of {len(verdicts)} dropped")


def speed() -> None:
    from editing_speed import fp32_pass, seconds

    one_pass = fp32_pass()
    print(f"{'one fp32 pass':34}{1000 * one_pass:6.0f} ms")
    facevalue.generate(1, shift={"smart": 0.5})  # loads the models
    for name, options in {"as drawn": {}, "at +1 SD": {"shift": {"dominant": 1}}}.items():
        with tempfile.TemporaryDirectory() as folder:
            make = partial(facevalue.generate, output=folder, **options)
            alone = statistics.mean(seconds(partial(make, 1, seed=seed)) for seed in range(5))
            in_a_set = seconds(partial(make, 20)) / 20
        for size, taken in (("alone", alone), ("in a set of 20", in_a_set)):
            label = f"a face {name}, {size}"
            print(f"{label:34}{1000 * taken:6.0f} ms  {taken / one_pass:5.1f} passes")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (identity, levels, screen, speed)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*sys.argv[2:])
