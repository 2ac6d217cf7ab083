"""Every command and its Python function, on one input and on many, small and large.

A command's time is that of a new process with the models cached. A function's is in a warm one.

FACEVALUE_DATA=... python benchmarks/commands.py [WORD ...]   # only the jobs that have these words
"""

import itertools
import logging
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image

import facevalue as fv
from facevalue import omi

LONDON = omi.folder().resolve().parent / "london"
RATINGS = LONDON / "attractiveness.csv"
SHIFT = {"dominant": 0.5}


def make_inputs() -> None:
    photos = sorted((LONDON / "neutral").glob("*.jpg"))
    Path("many").mkdir()
    for photo in photos[:20]:
        Path("many", photo.name).symlink_to(photo)
    Path("one.jpg").symlink_to(photos[30])
    Path("two.jpg").symlink_to(photos[31])
    Image.open(photos[30]).resize((8000, 8000)).crop((0, 1000, 8000, 7000)).save("48mp.jpg")
    group = Image.new("RGB", (3600, 3000))
    for place, photo in enumerate(photos[:30]):
        group.paste(Image.open(photo).resize((600, 600)), (place % 6 * 600, place // 6 * 600))
    group.save("group.jpg")


def jobs() -> dict[str, Callable[[str], object]]:
    """Each command line, with the call that does the same. OUT stands for a new name."""
    found: dict[str, Callable[[str], object]] = {}
    for photos in ("one.jpg", "many", "48mp.jpg", "group.jpg"):
        face = {"face": 1} if photos == "group.jpg" else {}
        option = " --face 1" * len(face)
        found |= {
            f"rate {photos} -o OUT.csv": lambda o, p=photos: fv.rate(p, f"{o}.csv"),
            f"measure {photos} -o OUT.csv": lambda o, p=photos: fv.measure(p, f"{o}.csv"),
            f"delineate {photos} -o OUT": lambda o, p=photos: fv.delineate(p, o),
            f"edit {photos} -o OUT --shift dominant=0.5{option}": (
                lambda o, p=photos, f=face: fv.edit(p, o, shift=SHIFT, **f)
            ),
            f"align {photos} -o OUT{option}": lambda o, p=photos, f=face: fv.align(p, o, **f),
        }
    return dict(sorted(found.items())) | {
        "generate -n 1 -o OUT": lambda o: fv.generate(1, o),
        "generate -n 20 -o OUT": lambda o: fv.generate(20, o),
        "average many -o OUT.png": lambda o: fv.average("many", f"{o}.png"),
        "morph one.jpg two.jpg -o OUT": lambda o: fv.morph("one.jpg", "two.jpg", o),
        "inspect one.jpg": lambda o: fv.inspect("one.jpg"),
        "explain one.jpg -o OUT.png": lambda o: fv.explain("one.jpg", f"{o}.png"),
        "explain 48mp.jpg -o OUT.png": lambda o: fv.explain("48mp.jpg", f"{o}.png"),
        "cartoon one.jpg -o OUT.png": lambda o: fv.cartoon("one.jpg", f"{o}.png"),
        "pick many --want happy -o OUT.png": lambda o: fv.pick("many", f"{o}.png", want="happy"),
        f"ratings {RATINGS} -o OUT.csv": lambda o: fv.ratings(RATINGS, f"{o}.csv"),
        f"fit {LONDON}/neutral --ratings {RATINGS} -o OUT": (
            lambda o: fv.fit(LONDON / "neutral", RATINGS, o)
        ),
        "study new OUT --photos many --traits happy": lambda o: fv.new_study(o, "many", ["happy"]),
    }


if __name__ == "__main__":
    logging.getLogger("facevalue").setLevel(logging.ERROR)
    names = (f"out{number}" for number in itertools.count())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make_inputs()
        fv.edit("two.jpg", shift=SHIFT), fv.explain("two.jpg"), fv.fit(LONDON / "neutral", RATINGS)
        print("command  function")
        for line, call in jobs().items():
            if all(word in line for word in sys.argv[1:]):
                words = shlex.split(line.replace("OUT", next(names)))
                start = time.perf_counter()
                command = [sys.executable, "-m", "facevalue", *words]
                subprocess.run(command, check=True, capture_output=True)
                middle = time.perf_counter()
                call(next(names))
                print(
                    f"{middle - start:6.1f} {time.perf_counter() - middle:8.2f}   {line}",
                    flush=True,
                )
