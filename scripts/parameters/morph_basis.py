"""The morphable model: expression's path, the patterns that traits move, and each face's code."""

import numpy as np
import pandas as pd
from parameters.morph_measure import Measures, fold

from facevalue.archive import save_archive
from facevalue.files import PARAMETERS
from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import SIZE, blur, lightness, zones
from facevalue.spaces.morph.basis import BLOCKS, DETAIL_SIZE, KNOTS, knot_weights
from facevalue.spaces.morph.directions import slope_weights
from facevalue.spaces.morph.expression import GAP_UNIT, lip_gaps
from facevalue.spaces.morph.mesh import mean_shape
from facevalue.stats.ridge import fit_ridge

# What else differs between faces that smile and faces that do not.
_BESIDES_SMILING = ["age", "gender", "skin-color", "weight", "asian"]


def build_basis(measures: list[Measures], ratings: pd.DataFrame) -> None:
    """`ratings` has a row for each of the measures, indexed by stimulus."""

    def stacked(name: str) -> np.ndarray:
        return np.array([getattr(each, name) for each in measures], np.float32)

    shapes, turns = stacked("shape"), stacked("turn")
    gaps = lip_gaps(shapes + mean_shape()).max(axis=1)
    shapes = shapes.reshape(len(shapes), -1)
    smile_weights = _fit_smile(shapes, ratings["happy"].to_numpy())
    smiles = shapes @ smile_weights[:-1] + smile_weights[-1]
    expression = np.column_stack([knot_weights(smiles), gaps / GAP_UNIT])
    scores = (ratings - ratings.mean()) / ratings.std()
    pose = np.column_stack([abs(turns[:, 0]), turns[:, 1]]) / 10
    others = np.column_stack([scores[_BESIDES_SMILING], scores["age"] ** 2, pose])

    paint = fold(zones().paint)
    painted = np.flatnonzero(paint > 0.01)
    colours = np.array([_unlit(each, paint).reshape(-1, 3)[painted] for each in measures])
    seen = stacked("seen")
    plain = fold(cv2.resize(zones().plain, (DETAIL_SIZE, DETAIL_SIZE)))
    coarse = np.array([cv2.resize(each, plain.shape[::-1]) for each in seen])
    known = np.column_stack([expression, scores, pose])
    blocks = {
        "shape": (shapes, np.ones(shapes.shape[1], np.float32)),
        "colour": (
            _fill_in(colours, seen.reshape(len(seen), -1)[:, painted], known),
            paint.ravel()[painted].repeat(3),
        ),
        "detail": (_fill_in(stacked("detail"), coarse, known), plain.ravel().repeat(3)),
    }

    arrays, codes = {}, [smiles - smiles.mean()]
    for name, (values, weights) in blocks.items():
        design = np.column_stack([expression, others])
        path = 10 * slope_weights(10 * design)[: len(KNOTS) + 1] @ values
        if name == "colour":
            path = np.array([_local_part(pattern, paint, painted) for pattern in path])
        rest = values - expression.astype(np.float32) @ path
        rest -= rest.mean(axis=0)
        count = BLOCKS[name].stop - BLOCKS[name].start
        patterns = _patterns(_trait_slopes(rest, ratings, scores, pose), weights, count)
        arrays[name] = np.concatenate([path, patterns])
        codes.append(rest @ (patterns * weights).T / weights.sum())
    codes += [stacked(name) - stacked(name).mean(axis=0) for name in ("tone", "hair")]
    codes += [scores["age"], _stubble(blocks["detail"][0], plain)]
    # Light hides the skin's evenness, and hair and collars the neck, so these two are assumed.
    codes += [0.2 * scores["age"] - 0.35 * scores["attractive"]]
    codes += [0.01 * scores["weight"] + 0.006 * scores["gender"]]

    unit = abs(arrays["colour"]).max(axis=1, keepdims=True).astype(np.float32) / 127
    arrays = {
        "shape": arrays["shape"].astype(np.float32),
        "colour": (arrays["colour"] / unit).round().astype(np.int8),
        "colour_unit": unit,
        "detail": arrays["detail"].astype(np.float16),
        "painted": painted.astype(np.int32),
        "smile": smile_weights,
        "stimuli": ratings.index.to_numpy(),
        "codes": np.column_stack(codes).astype(np.float32),
        "turns": turns,
    }
    save_archive(PARAMETERS / "morph.npz", "morphable model", arrays)


def _fit_smile(shapes: np.ndarray, happy: np.ndarray) -> np.ndarray:
    """Weights on a shape's largest components only, which landmarks give reliably on any photo."""
    axes = np.linalg.svd(shapes - shapes.mean(axis=0), full_matrices=False)[2][:20]
    ridge = fit_ridge(1000 * shapes @ axes.T, happy[:, None])
    return np.append(1000 * axes.T @ ridge.weights, ridge.intercept)


def _stubble(detail: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """How much more fine detail each face has where a beard grows than elsewhere."""
    beard = fold(cv2.resize(zones().beard, (DETAIL_SIZE, DETAIL_SIZE)))
    inside, outside = ((plain * zone).ravel() for zone in (beard, 1 - beard))
    stubble = detail[:, ::3] @ (inside / inside.sum() - outside / outside.sum())
    return stubble - stubble.mean()


def _unlit(measures: Measures, paint: np.ndarray) -> np.ndarray:
    """Colours without most of their broad shading, which is the light's and not the face's."""
    colour = measures.colour.astype(np.float32)
    bare = paint * measures.seen * (1 - fold(zones().beard))
    return colour - 0.85 * _broad(lightness(colour), bare, 0.06)[..., None]


def _local_part(pattern: np.ndarray, paint: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """A pattern of expression without its broad changes: a smile does not tan or shave a face."""
    colour = np.zeros((*paint.shape, 3), np.float32)
    colour.reshape(-1, 3)[painted] = pattern.reshape(-1, 3)
    colour -= np.dstack([_broad(channel, paint, 0.04) for channel in cv2.split(colour)])
    return colour.reshape(-1, 3)[painted].ravel()


def _broad(image: np.ndarray, weights: np.ndarray, sigma: float) -> np.ndarray:
    return blur(image * (weights + 1e-4), sigma * SIZE) / blur(weights + 1e-4, sigma * SIZE)


def _fill_in(values: np.ndarray, seen: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Replace what hair or glasses hide with what the face's ratings predict there."""
    values = values.reshape(len(values), -1)
    seen = seen.reshape(len(values), -1).repeat(3, axis=1)
    guess = (seen * values).sum(axis=0) / (seen.sum(axis=0) + 1e-6)
    centred = (known - known.mean(axis=0)).astype(np.float32)
    for _ in range(2):
        filled = guess + seen * (values - guess)
        guess = filled.mean(axis=0) + centred @ (slope_weights(known) @ filled)
    return guess + seen * (values - guess)


def _trait_slopes(
    values: np.ndarray, ratings: pd.DataFrame, scores: pd.DataFrame, pose: np.ndarray
) -> np.ndarray:
    """Every trait's direction in every kind of face. The patterns are made to span these."""
    adult, masculine = ratings["age"] > 18, ratings["gender"] > 50
    kinds = [adult, ~adult, adult & masculine, adult & ~masculine]
    kinds += [ratings["age"] > 40, ratings["skin-color"] > 35]
    slopes = []
    for kind in kinds:
        for trait in scores:
            held = [name for name in ("age", "gender", "skin-color") if name != trait]
            design = np.column_stack([scores[[trait, *held]], pose])
            slope = slope_weights(design, kind.to_numpy() + 0.05)[0]
            slopes.append(slope * np.sqrt(kind.mean()) * (2 if len(held) < 3 else 1))
    return np.array(slopes, np.float32) @ values


def _patterns(slopes: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """The slopes' principal axes, each with a weighted root mean square of 1."""
    strengths, mixtures = np.linalg.eigh((slopes * weights) @ slopes.T / weights.sum())
    return (mixtures[:, ::-1][:, :count] / np.sqrt(strengths[::-1][:count])).T @ slopes
