"""Which of a stream of candidates make up the set."""

import logging
from collections import Counter
from collections.abc import Iterable

import numpy as np

from facevalue.errors import FacevalueError
from facevalue.generation.candidates import Candidate

log = logging.getLogger(__name__)

# How far replacements may move a held trait: the set's mean in SD, or its sum in a small set.
_MEAN_DRIFT, _SUM_DRIFT = 0.08, 1.0


def select(
    candidates: Iterable[Candidate], count: int, *, spares: int, patience: int
) -> list[Candidate]:
    """The first `count` that pass the screen, bettered by up to `spares` later ones.

    The search ends early when `patience` candidates in a row are dropped.
    """
    chosen, passed, in_a_row = _Set(count), 0, 0
    faults: Counter[str] = Counter()
    for candidate in candidates:
        if "fault" in candidate:
            faults[candidate["fault"]] += 1
            in_a_row += 1
        else:
            chosen.offer(candidate)
            passed, in_a_row = passed + 1, 0
        if chosen.is_ideal or passed == count + spares or in_a_row == patience:
            break

    reasons = ", ".join(f"{fault} ({times})" for fault, times in faults.most_common())
    advice = "widen --where, or keep every sample with --no-screen"
    if not passed:
        raise FacevalueError(f"all {faults.total()} faces drawn were dropped: {reasons}; {advice}")
    if faults:
        log.info("Dropped %d of the faces drawn: %s", faults.total(), reasons)
    if passed < count:
        log.warning("Only %d of the %d faces could be made; %s", passed, count, advice)
    if repeats := chosen.repeats:
        log.warning(
            "This set is too large for every face to have its own hair and background: %d of the "
            "%d repeat another's (the first donor in the manifest's source column). Ask for at "
            "most %d, or widen --where.",
            *(repeats, len(chosen.faces), len(chosen.faces) - repeats),
        )
    return chosen.faces


class _Set:
    """Faces in the order drawn. A setting of its own comes first, then the holds, then a level.

    The stream is balanced in the held traits. Faces that fall short of a level are not, so freely
    replacing them would make a trustworthy set a set of women.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self.faces: list[Candidate] = []
        self._uses: Counter[str] = Counter()
        self._drift: np.ndarray | float = 0.0  # summed over the replacements, in SD

    @property
    def repeats(self) -> int:
        return sum(uses - 1 for setting, uses in self._uses.items() if setting and uses)

    @property
    def is_ideal(self) -> bool:
        full = len(self.faces) == self.count
        return full and not self.repeats and not any(face["missed"] for face in self.faces)

    def offer(self, new: Candidate) -> None:
        if len(self.faces) == self.count:
            merits = [(self._merit(new, old), place) for place, old in enumerate(self.faces)]
            if not (swaps := [swap for swap in merits if swap[0]]):
                return
            old = self.faces.pop(max(swaps)[1])
            self._uses[old["setting"]] -= 1
            self._drift = self._drift_after(new, old)
        self.faces.append(new)
        self._uses[new["setting"]] += 1

    def _merit(self, new: Candidate, old: Candidate) -> tuple[float, ...]:
        """How well one face would replace another; empty if it would not."""
        fewer_repeats = 0
        if new["setting"] != old["setting"]:
            fewer_repeats = (self._uses[old["setting"]] > 1) - (self._uses[new["setting"]] > 0)
        drift = float(abs(self._drift_after(new, old)).max(initial=0))
        nearer = old["missed"] - new["missed"]
        balanced = drift <= max(_MEAN_DRIFT * self.count, _SUM_DRIFT)
        better = (fewer_repeats, nearer * balanced) > (0, 0)
        return (fewer_repeats, -drift, nearer) if better else ()

    def _drift_after(self, new: Candidate, old: Candidate) -> np.ndarray:
        return self._drift + np.subtract(new["held"], old["held"])
