"""Our edits beside the paper's own, on the paper's twelve faces, seen by an independent judge.

Each face is asked for the shifts that the paper's edits had on people. FACEVALUE_DATA must hold
`omi/edits`. With `--sheet FILE`, a picture shows each of our pairs beside the paper's.
"""

import argparse

import numpy as np
import pandas as pd
from judges import identities, judge
from PIL import Image

from facevalue import Editor, omi
from facevalue.editing.request import DEFAULT_HOLDS
from facevalue.photos.read import read_photo

TRAITS = ("trustworthy", "dominant", "attractive", "age", "gender", "weight", "outgoing")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheet")
    sheet = parser.parse_args().sheet
    folder, sd = omi.folder() / "edits", omi.means().std()
    people = pd.read_csv(folder / "human_ratings.csv").query("faces == 'artificial'")
    people = people.set_index("trait")[["low", "middle", "high"]]
    faces = sorted({path.name.split("_")[0] for path in folder.glob("*.jpg")})

    rows, strips = [], []
    for trait in TRAITS:
        asked = (people.loc[trait] - people.loc[trait, "middle"])[["low", "high"]] / sd[trait]
        held = [name for name in DEFAULT_HOLDS if name != trait]
        for face in faces:
            low, middle, high = (
                read_photo(folder / f"{face}_{trait}_{level}.jpg").pixels for level in range(3)
            )
            editor = Editor(middle)
            edits = [editor.edit({trait: shift}) for shift in asked]
            pairs = {"ours": [np.asarray(each.image) for each in edits], "paper": [low, high]}
            row = {"trait": trait, "limited": np.mean([bool(e.outcome.limited) for e in edits])}
            for maker, pair in pairs.items():
                change = judge(pair).diff().iloc[1]
                apart = np.linalg.norm(identities(pair) - identities([middle]), axis=1)
                row |= {f"effect {maker}": change[trait], f"identity {maker}": apart.mean()}
                row[f"held {maker}"] = (change[held] / sd[held]).abs().mean()
                row[f"furthest {maker}"] = apart.max()
            rows.append(row)
            strips.append(np.hstack([low, pairs["ours"][0], middle, pairs["ours"][1], high]))

    by_trait = pd.DataFrame(rows).groupby("trait", sort=False)
    table = by_trait.mean().assign(**by_trait.max().filter(like="furthest"))
    table["effect ratio"] = table["effect ours"] / table["effect paper"]
    table["held ratio"] = table["held ours"] / table["held paper"]
    table.loc["mean"] = table.mean()
    print(table.sort_index(axis=1).round(2).to_string())
    if sheet:
        groups = np.split(np.array(strips), len(TRAITS))
        Image.fromarray(np.hstack([np.vstack(group) for group in groups])).reduce(2).save(sheet)


if __name__ == "__main__":
    main()
