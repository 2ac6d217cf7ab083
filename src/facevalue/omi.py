"""The One Million Impressions data set (Peterson et al., 2022; CC BY-NC-SA 4.0).

Its files come from the `omi` folder inside FACEVALUE_DATA, or else are downloaded from the authors'
repository when first needed.
"""

import csv
import functools
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from facevalue.download import Remote, fetch
from facevalue.errors import FacevalueError
from facevalue.files import PARAMETERS, cache_folder
from facevalue.progress import progress_bar

if TYPE_CHECKING:
    import pandas as pd

COMMIT = "53bb3c13113afc3ae67aa6ede4ac9dfe33f306af"
URL = f"https://raw.githubusercontent.com/jcpeterson/omi/{COMMIT}"
STIMULI = range(1, 1005)


def folder() -> Path:
    if root := os.environ.get("FACEVALUE_DATA"):
        return Path(root) / "omi"
    return cache_folder() / "omi"


def files(names: Iterable[str]) -> list[Path]:
    """The paths of these files of the data set, such as `images/1.jpg`."""
    names = list(names)
    missing = [name for name in dict.fromkeys(names) if not (folder() / name).exists()]
    if missing and os.environ.get("FACEVALUE_DATA"):
        raise FacevalueError(
            f"{folder() / missing[0]} does not exist; FACEVALUE_DATA must name a folder that holds "
            "omi/. Unset it to have the data set downloaded."
        )
    if missing:
        with ThreadPoolExecutor(8) as pool:
            fetched = pool.map(_download, missing)
            list(progress_bar(fetched, label="Downloading OMI", total=len(missing), unit="file"))
    return [folder() / name for name in names]


def images(stimuli: Iterable[int] = STIMULI) -> list[Path]:
    return files(f"images/{stimulus}.jpg" for stimulus in stimuli)


def ratings_file() -> Path:
    """The zip of the single ratings."""
    return files(["attribute_ratings.zip"])[0]


def means() -> "pd.DataFrame":
    """The mean ratings, 0 to 100: a row per stimulus (the index) and a column per trait."""
    import pandas as pd

    return pd.read_csv(files(["attribute_means.csv"])[0], index_col="stimulus")


def _download(name: str) -> Path:
    advice = "Or clone github.com/jcpeterson/omi and set FACEVALUE_DATA to the folder above it."
    return fetch(Remote(f"{URL}/{name}", *_checksums()[name]), folder() / name, advice=advice)


@functools.cache
def _checksums() -> dict[str, tuple[int, str]]:
    with (PARAMETERS / "omi-checksums.csv").open(newline="") as file:
        return {row["name"]: (int(row["size"]), row["sha256"]) for row in csv.DictReader(file)}
