"""Which of a stream of candidates make up the set."""

import logging
from collections import Counter
from collections.abc import Iterable

from facevalue.errors import FacevalueError
from facevalue.generation.candidates import Candidate

log = logging.getLogger(__name__)


def select(
    candidates: Iterable[Candidate], count: int, *, spares: int, patience: int
) -> list[Candidate]:
    """The first `count` that pass the screen, reach every level and have a setting of their own.

    If there are not so many among `count + spares` that pass, the next best fill the set. The
    search ends early when `patience` candidates in a row are dropped.
    """
    passed: list[Candidate] = []
    faults: Counter[str] = Counter()
    ideal: set[str | int] = set()
    in_a_row = 0
    for candidate in candidates:
        if "fault" in candidate:
            faults[candidate["fault"]] += 1
            in_a_row += 1
        else:
            passed.append(candidate)
            in_a_row = 0
            if not candidate["missed"]:
                ideal.add(candidate["setting"] or len(passed))
        if len(ideal) == count or len(passed) == count + spares or in_a_row == patience:
            break

    reasons = ", ".join(f"{fault} ({times})" for fault, times in faults.most_common())
    advice = "widen --where, or keep every sample with --no-screen"
    if not passed:
        raise FacevalueError(f"all {faults.total()} faces drawn were dropped: {reasons}; {advice}")
    if faults:
        log.info("Dropped %d of the faces drawn: %s", faults.total(), reasons)
    if len(passed) < count:
        log.warning("Only %d of the %d faces could be made; %s", len(passed), count, advice)
    return _best(passed, count)


def _best(passed: list[Candidate], count: int) -> list[Candidate]:
    """A setting of its own matters more than a level: it is what a participant would recognise."""
    uses: Counter[str] = Counter()
    ranks = []
    for place, candidate in sorted(enumerate(passed), key=lambda each: each[1]["missed"]):
        ranks.append((uses[candidate["setting"]], candidate["missed"], place))
        uses[candidate["setting"]] += bool(candidate["setting"])
    chosen = sorted(ranks)[:count]
    if repeats := sum(earlier > 0 for earlier, _, _ in chosen):
        log.warning(
            "This set is too large for every face to have its own hair and background: %d of the "
            "%d repeat another's (the first donor in the manifest's source column). Ask for at "
            "most %d, or widen --where.",
            *(repeats, len(chosen), len(chosen) - repeats),
        )
    return [passed[place] for place in sorted(place for _, _, place in chosen)]
