"""`rate`, from file to table with face finding, against the baseline; warm, and from a cold start.

FACEVALUE_DATA=... python benchmarks/rating_speed.py
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import baseline
from baseline import seconds

import facevalue
from facevalue import omi


def compare(name: str, ours: float, theirs: float) -> None:
    print(f"{name:34}{ours * 1e3:7.0f} ms, baseline {theirs * 1e3:5.0f} ms: {theirs / ours:.1f}x")


def cold(*words: object) -> float:
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    command = [sys.executable, *map(str, words)]
    return seconds(
        partial(subprocess.run, command, env=offline, check=True, capture_output=True), 2
    )


if __name__ == "__main__":
    london = sorted((omi.folder().parent / "london/neutral").glob("*.jpg"))[:48]
    theirs = baseline.load_pipeline()
    theirs(london[:8])
    facevalue.rate(london[:4])
    for name, paths in {
        "London, 1350 px": london,
        "OMI, 1024 px": omi.images(range(2, 50)),
    }.items():
        ours = seconds(partial(facevalue.rate, paths), 2)
        compare(f"{name}, a face", ours / len(paths), seconds(partial(theirs, paths)) / len(paths))
    one = london[:1]
    compare(
        "One photo, warm", seconds(lambda: facevalue.rate(one), 5), seconds(lambda: theirs(one), 5)
    )
    script = Path(__file__).with_name("baseline.py")
    compare("One photo, cold process", cold("-m", "facevalue", "rate", *one), cold(script, *one))
    print(f"--help takes {cold('-m', 'facevalue', '--help') * 1e3:.0f} ms")
