"""`measure` against the baseline of `rate`, and the time of each of the other commands.

The baseline is the plain fp32 `transformers` pipeline of the backbone, file to features. It finds
no faces.

FACEVALUE_DATA=... python benchmarks/attributes_speed.py
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import SiglipImageProcessor, SiglipVisionModel

import facevalue
from facevalue import omi
from facevalue.attributes.reference import reference_attributes
from facevalue.stats.network import cross_validate
from facevalue.traits.factors import factor_scores

BACKBONE = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"


def seconds(work: Callable[[], object], times: int = 1) -> float:
    """The least of some runs."""
    spans = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        spans.append(time.perf_counter() - start)
    return min(spans)


def baseline() -> Callable[[list[Path]], None]:
    processor = SiglipImageProcessor.from_pretrained(BACKBONE, revision=REVISION)
    network = SiglipVisionModel.from_pretrained(BACKBONE, revision=REVISION).eval()

    @torch.inference_mode()
    def run(paths: list[Path]) -> None:
        for start in range(0, len(paths), 8):
            images = [Image.open(path).convert("RGB") for path in paths[start : start + 8]]
            network(**processor(images, return_tensors="pt"))

    return run


def main(folder: Path) -> None:
    london = sorted((Path(os.environ["FACEVALUE_DATA"]) / "london" / "smiling").glob("*.jpg"))
    theirs, one = baseline(), london[0]
    theirs(london[:2])
    facevalue.measure(london[:4])
    for name, paths in {
        "OMI, 1024 px": omi.images(range(1, 49)),
        "London, 1350 px": london,
    }.items():
        slow, fast = (
            seconds(lambda f=f, p=paths: f(p)) / len(paths) for f in (theirs, facevalue.measure)
        )
        each = f"measure {fast * 1e3:.0f} ms a face, baseline {slow * 1e3:.0f} ms"
        print(f"{name}: {each}, {slow / fast:.1f}x")

    stimuli, attributes = reference_attributes()
    scaled = facevalue.load_attribute_model().ranges.scale(attributes)
    scores = np.asarray(factor_scores(omi.means()).loc[stimuli])
    shift = {"dominance": 1}
    calls = {
        "100 linear cross-validations": lambda: cross_validate(scaled, scores),
        "delineate, 34 photos": lambda: facevalue.delineate(london),
        "explain": lambda: facevalue.explain(one),
        "explain with its picture": lambda: facevalue.explain(one).image,
        "pick, 10 photos": lambda: facevalue.pick(london[:10], want="smart"),
        "cartoon as SVG": lambda: facevalue.cartoon(shift=shift).svg,
        "cartoon as pixels": lambda: facevalue.cartoon(shift=shift).image,
        "cartoon as GIF": lambda: facevalue.cartoon(output=folder / "a.gif", shift=shift),
    }
    for name, call in calls.items():
        print(f"{name}: {seconds(call, 2):.3f} s")
    for words in (["measure", one], ["explain", one], ["cartoon", "-o", folder / "a.svg"]):
        command = [sys.executable, "-m", "facevalue", *words]
        cold = seconds(lambda c=command: subprocess.run(c, check=True, capture_output=True))
        print(f"facevalue {words[0]}, from a cold process: {cold:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
