"""Drawing a new face in the morph space: which host comes next, and whose features it gets."""

import functools
from collections.abc import Iterable

import numpy as np

from facevalue import omi
from facevalue.spaces.morph.donors import load_donors
from facevalue.spaces.morph.graft import PARTS, graft
from facevalue.spaces.protocol import Draw, Picture, Sample
from facevalue.traits.model import TraitModel
from facevalue.traits.reference import reference_features

_FEWEST_HOSTS = 12
# In SD, the distances that count alike against a host. An edit can take a face the rest of the way
# to a level, but it keeps the held traits where the host has them.
_FROM_LEVEL, _FROM_HELD = 0.2, 0.3
# In units of mismatch: the spread of chance, and the cost of each SD off the level or the ranges.
_CHANCE, _OFF_LEVEL, _OFF_RANGE = 0.2, 1.0, 2.0
# The best few donors get an even chance, or a host would be much the same person in every seed.
_EQUALS, _EQUAL_WITHIN = {"eyes": 10, "nose": 6, "mouth": 4}, 1.0
_FAVOUR_RARE = 0.45  # or the most average eyes would turn up in every tenth face


def sample_face(draw: Draw) -> Sample[Picture]:
    """A host's hair, background and light, with the eyes, nose and mouth of three like faces."""
    donors = load_donors()
    rows, mirrored = choose_donors(draw)
    stimuli = donors.stimuli[rows].tolist()
    omi.images(stimuli)  # fetches those that are missing side by side
    host, *others = map(donors.picture, rows, mirrored)
    picture = graft(host, others, fringe=bool(donors.fringe[rows[0]]))
    return Sample(picture, "+".join(f"omi-{each}" for each in stimuli), f"omi-{stimuli[0]}")


def choose_donors(draw: Draw) -> tuple[list[int], list[bool]]:
    """The rows of the host and of each part's donor, and whether to mirror each."""
    donors, model = load_donors(), draw.model
    scores = _scores(model)

    def in_sd(traits: Iterable[str], values: Iterable[float] | float = 0) -> np.ndarray:
        columns = [model.traits.index(trait) for trait in traits]
        return (scores[:, columns] - np.array(values)) / model.sd[columns]

    low, high = np.reshape(list(draw.ranges.values()), (-1, 2)).T
    outside = np.maximum(-in_sd(draw.ranges, low), in_sd(draw.ranges, high)).clip(0).sum(axis=1)
    off_level = np.linalg.norm(in_sd(draw.near, list(draw.near.values())), axis=1)
    host = _host(draw, np.where(donors.hosts, outside, np.inf), off_level, in_sd(draw.held))

    chance = np.random.default_rng([draw.seed, draw.number + 1])
    rows, mirrored = [host], [False]
    for part, name in enumerate(PARTS):
        cost = donors.mismatch(host, part) - _FAVOUR_RARE * donors.rarity[part]
        cost += _OFF_RANGE * outside + _OFF_LEVEL * off_level
        cost[:, rows] = cost[:, ~donors.gives[part]] = np.inf
        best = cost.min(axis=0)
        even = min(np.sort(best)[_EQUALS[name] - 1], best.min() + _EQUAL_WITHIN)
        row = int((best.clip(even) - _CHANCE * chance.gumbel(size=len(best))).argmin())
        rows.append(row)
        mirrored.append(bool(cost[:, row].argmin()))
    return rows, mirrored


@functools.lru_cache(maxsize=2)
def _scores(model: TraitModel) -> np.ndarray:
    """[donor, trait]. They are predicted, so that a user's own traits can choose donors too."""
    return model.predict(reference_features())[load_donors().stimuli - 1]


def _host(draw: Draw, outside: np.ndarray, off_level: np.ndarray, held: np.ndarray) -> int:
    """The draw's turn in an order of the hosts that uses them all before it uses one again.

    The order starts as a shuffle. Each face in it then gives its place to one that is like it in
    the held traits and nearer the level, so a dominant set does not become a set of men.
    """
    chance = np.random.default_rng([draw.seed, 0])
    pool = chance.permutation(len(outside))
    pool = pool[outside[pool] <= np.sort(outside)[_FEWEST_HOSTS - 1]]
    turn = draw.number % len(pool)
    if not draw.near:
        return int(pool[turn])
    cost = (off_level[pool] - off_level[pool].min()) / _FROM_LEVEL
    owed = np.zeros(held.shape[1])  # what the hosts so far lack in the held traits, to be made up
    for like in pool[: turn + 1]:
        unlike = np.linalg.norm(held[pool] - held[like] - owed, axis=1) / _FROM_HELD
        taken = (cost + unlike - 0.5 * chance.gumbel(size=len(pool))).argmin()
        owed += held[like] - held[pool[taken]]
        cost[taken] = np.inf
    return int(pool[taken])
