"""How often a shift of ±0.5 SD is reached on real photos, and what it does to the held traits.

The photos are the last ones of the London set, which had no part in fitting. A face has room
to move if the level asked for lies within the central 98% of the rated faces.
FACEVALUE_DATA must hold `london/`. With `--sheets DIR`, each trait gets a contact sheet.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from editing_strength import TRAITS
from judges import identities
from PIL import Image

from facevalue import Editor, omi
from facevalue.photos.align import align_face
from facevalue.photos.find import choose_face
from facevalue.photos.read import read_photo
from facevalue.traits.model import load_model
from facevalue.traits.names import shown_traits
from facevalue.traits.reference import reference_features

SHIFTS = (-0.5, 0.5)
TUNED_ON = 20  # the first photos


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, default=40)
    parser.add_argument("--traits", default=",".join(TRAITS), help="a list, or all")
    parser.add_argument("--sheets", type=Path)
    options = parser.parse_args()
    model = load_model()
    traits = shown_traits(options.traits, model.traits)
    rated = pd.DataFrame(model.predict(reference_features()), columns=model.traits)
    lowest, highest = rated.quantile(0.01), rated.quantile(0.99)
    sd = dict(zip(model.traits, model.sd, strict=True))
    photos = sorted((omi.folder().parent / "london" / "neutral").glob("*.jpg"))[TUNED_ON:]

    def edit_face(path: Path) -> list[dict]:
        photo = read_photo(path)
        face, editor, rows = choose_face(photo), Editor(photo.pixels), []
        for trait, shift in ((trait, shift) for trait in traits for shift in SHIFTS):
            outcome = editor.edit({trait: shift}).outcome
            goal = editor.scores[trait] + shift * sd[trait]
            rows.append(
                {
                    "trait": trait,
                    "room": lowest[trait] <= goal <= highest[trait],
                    "reached": not outcome.limited,
                    "moved": outcome.reached[trait] * np.sign(shift),
                    "held moved": np.abs(list(outcome.drift.values())).mean(),
                    "original": align_face(photo.pixels, face, 320),
                    "picture": align_face(outcome.picture.pixels, face, 320),
                }
            )
        return rows

    with ThreadPoolExecutor(2) as pool:
        edits = pd.DataFrame(
            [r for rows in pool.map(edit_face, photos[-options.faces :]) for r in rows]
        )
    apart = identities(edits["picture"]) - identities(edits["original"])
    edits["identity"] = np.linalg.norm(apart, axis=1)

    def summary(group: pd.DataFrame) -> pd.Series:
        roomy = group[group["room"]]
        figures = {"edits": len(group), "with room": len(roomy), "reached": roomy["reached"].mean()}
        figures |= {"SD moved": roomy["moved"].mean(), "held SD": group["held moved"].mean()}
        figures["within 0.45"] = (group["identity"] <= 0.45).mean()
        return pd.Series(
            figures | group["identity"].agg(["mean", "max"]).add_prefix("identity ").to_dict()
        )

    table = edits.groupby("trait", sort=False).apply(summary, include_groups=False)
    table.loc["all"] = summary(edits)
    print(table.round(2).to_string())
    if options.sheets:
        options.sheets.mkdir(exist_ok=True)
        for trait, group in edits.groupby("trait"):
            _sheet(list(group["picture"])).save(options.sheets / f"{trait}.png")


def _sheet(pictures: list[np.ndarray], across: int = 8) -> Image.Image:
    tiles = [picture[20:, 40:-40] for picture in pictures]
    tiles += [0 * tiles[0]] * (-len(tiles) % across)
    rows = [np.hstack(tiles[start : start + across]) for start in range(0, len(tiles), across)]
    return Image.fromarray(np.vstack(rows))


if __name__ == "__main__":
    main()
