"""Reading and summarising OMI's ratings, against a plain pandas loop and at ten times the size."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import facevalue
from facevalue import omi

SPLITS = 100


def plain_loop(path):
    table = pd.read_csv(path)
    means = table.groupby(["stimulus", "attribute"])["rating"].mean().unstack()
    first = table[table["rating_type"] != "repeat"].astype({"attribute": "category"})
    squares = []
    for split in range(SPLITS):
        shuffled = first.sample(frac=1, random_state=split)
        shuffled["half"] = shuffled.groupby(["attribute", "stimulus"], observed=True).cumcount() % 2
        halves = shuffled.groupby(["attribute", "stimulus", "half"], observed=True)["rating"].mean()
        by_trait = halves.unstack().groupby("attribute", observed=True)
        squares.append(by_trait.apply(lambda part: part[0].corr(part[1]) ** 2))
    return means, pd.concat(squares, axis=1).mean(axis=1)


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def copies(count, path):
    """OMI's ratings so many times over, as other stimuli, by raters of 120 trials each."""
    table = pd.read_csv(omi.ratings_file()).sample(frac=1, random_state=0)
    table = table.sort_values("attribute", kind="stable")
    raters = np.arange(len(table)) // 120
    for copy in range(count):
        part = table.assign(stimulus=table["stimulus"] + 4000 * copy, rater=raters + 20_000 * copy)
        part.to_csv(path, mode="a", header=not copy, index=False)
    return count * len(table)


def main():
    summarise = facevalue.ratings  # imported before the clock starts
    summary, ours = timed(summarise, omi.ratings_file())
    (_, reliability), theirs = timed(plain_loop, omi.ratings_file())
    gap = (summary.traits["reliability"] - reliability).abs().max()
    print(f"OMI, {SPLITS} splits: {ours:.2f} s against {theirs:.1f} s, {theirs / ours:.0f}x")
    print(f"largest difference in split-half r²: {gap:.4f}")

    with tempfile.TemporaryDirectory() as folder:
        for count in (1, 10):
            rows = copies(count, path := Path(folder) / f"{count}.csv")
            _, seconds = timed(summarise, path)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            gigabytes = peak / 2 ** (30 if sys.platform == "darwin" else 20)
            print(f"{rows:,} rows with rater ids: {seconds:.1f} s, peak so far {gigabytes:.1f} GB")


if __name__ == "__main__":
    main()
