"""Which faces the next participant rates, and in what order.

A participant can lower an identity's shortfall by one at most, and the total by `faces` at most.
Taking the identities with the largest shortfall lowers both bounds at once, so the study fills
with the fewest participants possible, whoever has dropped out before.
"""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from facevalue.study.folder import Study

PRACTICE, FIRST, REPEAT = range(3)


@dataclass(frozen=True)
class Plan:
    """All that one participant will see. Faces are row numbers of the study's stimuli."""

    examples: np.ndarray  # [e] faces
    trials: np.ndarray  # [t, 3]: face, trait (its place in the group), PRACTICE | FIRST | REPEAT

    @property
    def faces(self) -> np.ndarray:
        return self.trials[(self.trials[:, 1] == 0) & (self.trials[:, 2] == FIRST), 0]


def participants_needed(shortfall: np.ndarray, identity: np.ndarray, faces: int) -> int:
    """The fewest participants who can give each face the raters that it lacks."""
    lacking = np.bincount(identity, shortfall.clip(0)).astype(int)
    return int(max(lacking.max(), -(-lacking.sum() // faces)))


def choose_faces(
    shortfall: np.ndarray,
    identity: np.ndarray,
    level: np.ndarray,
    faces: int,
    random: np.random.Generator,
) -> np.ndarray:
    """One face from each of the `faces` identities that lack the most raters.

    `shortfall`, `identity` and `level` have one entry per face. Among an identity's neediest
    faces, the level that this participant has seen least is taken, as in a Latin square.
    """
    lacking = np.bincount(identity, shortfall.clip(0))
    surplus = np.bincount(identity, (-shortfall).clip(0))
    neediest = np.lexsort((random.random(len(lacking)), surplus, -lacking))[:faces]
    if len(lacking) == len(identity):  # each identity has one face
        return np.argsort(identity)[neediest]
    members: dict[int, list[int]] = {one: [] for one in neediest.tolist()}
    for face in random.permutation(np.flatnonzero(np.isin(identity, neediest))).tolist():
        members[identity[face]].append(face)
    seen: Counter[int] = Counter()
    chosen = []
    for versions in members.values():
        chosen.append(min(versions, key=lambda face: (-shortfall[face], seen[level[face]])))
        seen[level[chosen[-1]]] += 1
    return np.array(chosen)


def make_plan(
    study: "Study", group: int, shortfall: np.ndarray, random: np.random.Generator
) -> Plan:
    """A block per trait, in random order: practice, the faces in random order, then repeats."""
    design = study.config.design
    faces = choose_faces(shortfall, study.identity, study.level, study.faces, random)
    spare = _spare_faces(study, faces, max(design.examples, design.practice), random)
    pool = np.concatenate([spare, random.permutation(faces)])
    # A long look at an example would undo the brief look at it later.
    examples = (spare if design.exposure_ms else pool)[: design.examples]
    practice = study.practice if len(study.practice) else pool
    trials = []
    for trait in random.permutation(len(design.groups[group])):
        first = random.permutation(faces)
        repeats = random.permutation(first)[: design.repeats]
        if len(repeats) and repeats[0] == first[-1]:
            repeats = np.roll(repeats, -1)
        warm_up = random.permutation(practice[: design.practice])
        for kind, shown in ((PRACTICE, warm_up), (FIRST, first), (REPEAT, repeats)):
            trials.append(np.stack(np.broadcast_arrays(shown, trait, kind), axis=1))
    return Plan(random.permutation(examples), np.concatenate(trials))


def _spare_faces(
    study: "Study", faces: np.ndarray, most: int, random: np.random.Generator
) -> np.ndarray:
    """Faces of identities that this participant will not rate, one of each."""
    others = random.permutation(np.flatnonzero(~np.isin(study.identity, study.identity[faces])))
    _, firsts = np.unique(study.identity[others], return_index=True)
    return np.concatenate([others[np.sort(firsts)], study.practice])[:most]
