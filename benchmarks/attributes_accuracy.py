"""How well points are placed and attributes detected, on faces left out of each fit.

FACEVALUE_DATA=... python benchmarks/attributes_accuracy.py [points] [detector] [smiles] [cues]
"""

import sys
from pathlib import Path

import numpy as np

import facevalue
from facevalue import omi
from facevalue.attributes import template
from facevalue.attributes.detecting import decide
from facevalue.attributes.placing import fit_delineator
from facevalue.attributes.reference import reference_attributes
from facevalue.attributes.template import span
from facevalue.explaining.cues import shipped_faces, weigh_cues
from facevalue.photos.find import choose_face
from facevalue.photos.read import read_photo
from facevalue.stats.network import correlate
from facevalue.stats.ridge import make_folds
from facevalue.traits.factors import factor_scores

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
from parameters import attributes_detector, attributes_points

REGIONS = {
    "points 0-178": span(0, 178),
    "eyes, brows, nose and lips": template.INNER,
    "ears": span(109, 124),
    "jaw": span(125, 133),
    "hairline": span(134, 144),
    "outer head": template.OUTER_HEAD,
}


def points() -> None:
    paths = attributes_points.london()
    examples, folds = list(map(attributes_points.versions, paths)), make_folds(len(paths))
    errors = []
    for fold in range(10):
        fitted = fit_delineator([e for row in np.flatnonzero(folds != fold) for e in examples[row]])
        for row in np.flatnonzero(folds == fold):
            photo, true = read_photo(paths[row]), facevalue.read_tem(paths[row].with_suffix(".tem"))
            face = choose_face(photo)
            placed = [fitted.place(photo.pixels, face), fitted.ties.points(face.landmarks)]
            errors.append(np.linalg.norm(placed - true, axis=2) / np.linalg.norm(true[0] - true[1]))
    print(f"Mean error over the pupil distance, {len(paths)} London faces, ten-fold")
    for name, region in REGIONS.items():
        whole, tied = np.mean(errors, axis=0)[:, region].mean(axis=1)
        print(f"  {name:28} {whole:6.2%}   by the mesh alone {tied:6.2%}")


def detector() -> None:
    paths, found, labels = attributes_detector.examples()
    folds = make_folds(
        len(paths), groups=[path.stem.partition("_0")[0] + path.parts[-3] for path in paths]
    )
    told = np.empty((*found.shape[:2], 3))
    for fold in range(10):
        test = folds == fold
        told[test] = decide(found[test], attributes_detector.fit(found[~test], labels[~test]))
    true, told = (np.append(a, a[..., 1:].max(-1, keepdims=True), -1) for a in (labels, told))
    print(f"Agreement with the model-made labels, {len(paths)} photos, ten-fold")
    for column, name in enumerate(
        ("glasses", "beard or moustache", "stubble", "either of the two")
    ):
        print(f"  {name} ({true[:, column].sum():.0f} photos)")
        for kind, said in zip(("clean", "spoilt"), told[..., column].T, strict=True):
            hits, right = said @ true[:, column], (said == true[:, column]).mean()
            recall, precision = hits / true[:, column].sum(), hits / said.sum()
            print(
                f"    {kind:7} accuracy {right:.1%}, recall {recall:.0%}, precision {precision:.0%}"
            )


def smiles() -> None:
    """Photos are read into memory, so that the lab's own .tem files play no part."""
    neutral = {path.name[:3]: path for path in attributes_points.london()}
    wins = []
    for smiling in attributes_points.london("smiling"):
        pair = [read_photo(path).pixels for path in (neutral[smiling.name[:3]], smiling)]
        ranking = facevalue.pick(pair, want="approachability")
        best, picked = ranking.table.loc[0], ranking.best == "image-2"
        linear = facevalue.load_attribute_model().predict(facevalue.measure(pair))[:, 0]
        named = picked and best["reasons"].startswith("Helped by more of a smile")
        wins.append((picked, picked and not best["too_close"], named, linear[1] > linear[0]))
    names = (
        "by pick",
        "and not too close to call",
        "with the smile as first reason",
        "by attributes",
    )
    print(f"The smiling photo is the more approachable, of {len(wins)} London people")
    for name, count in zip(names, np.sum(wins, axis=0), strict=True):
        print(f"  {name:32} {count}")


def cues() -> None:
    attributes, features = shipped_faces()
    scores = factor_scores(omi.means()).loc[reference_attributes()[0]]
    folds, predicted = make_folds(len(scores)), np.empty(scores.shape)
    for fold in range(10):
        test = folds == fold
        fitted = weigh_cues(attributes[~test], features[~test], scores[~test].to_numpy())
        predicted[test] = fitted.levels(attributes[test], features[test]) @ fitted.weights
    print("The cues' summed pushes against people's factor scores, ten-fold")
    for factor, r in zip(scores, correlate(predicted, scores.to_numpy()), strict=True):
        print(f"  {factor:28} r = {r:.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (points, detector, smiles, cues)}
    for name in sys.argv[1:] or parts:
        parts[name]()
