"""How many participants fill a study when 20% drop out and 5% respond at random."""

import sys
import tempfile
from pathlib import Path

import facevalue

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from study_support import continua, recruit, swatches

DESIGNS = {
    "1,004 faces, 1 trait": (lambda folder: swatches(folder, 1004), "trustworthy", False),
    "130 faces, 2 traits": (lambda folder: swatches(folder, 130), "trustworthy,smart", False),
    "19 faces, 1 trait": (lambda folder: swatches(folder, 19), "trustworthy", False),
    "40 × 3 levels, counterbalanced": (lambda folder: continua(folder, 40), "dominant", True),
}

print(f"{'design':32} {'least':>5} {'kept':>5} {'good':>5} {'excl.':>5} {'gone':>5}  kept / least")
for name, (photos, traits, counterbalance) in DESIGNS.items():
    for seed in range(3):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "study"
            faces = photos(Path(scratch) / "photos")
            facevalue.new_study(folder, faces, traits, counterbalance=counterbalance)
            least = facevalue.study_status(folder).needed
            came = recruit(folder, seed=seed)
            status = facevalue.study_status(folder)
        assert status.full
        kept, excluded = status.participants["kept"], status.participants["excluded"]
        print(
            f"{name:32} {least:5} {kept:5} {came['good']:5} {excluded:5} {came['dropped']:5}"
            f"  {kept / least:.3f}"
        )
