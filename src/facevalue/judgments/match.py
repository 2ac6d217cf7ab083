"""Which photo each stimulus id names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from facevalue.errors import FacevalueError
from facevalue.judgments.reading import listed
from facevalue.judgments.words import IMAGE_SUFFIX, loose_id


def _exact(path: str) -> str:
    return unicodedata.normalize("NFC", path)


def _stem(path: str) -> str:
    return IMAGE_SUFFIX.sub("", _exact(path))


def _as_r_spells_it(path: str) -> str:
    return re.sub(r"[^\w/]", ".", loose_id(path))


_SPELLINGS: tuple[Callable[[str], str], ...] = (_exact, _stem, loose_id, _as_r_spells_it)


def match_photos(ids: Iterable[str], photos: Sequence[str]) -> dict[str, int]:
    """Each id's place among the photos' paths. An id that matches none is left out.

    The closest spelling wins: with its folders before without, then with its extension before
    without, then in any letter case and with any leading zeros. If nothing matches so, an id may
    be the start of a name, as `001` is of `001_03.jpg`. A tie is an error.
    """
    ids = list(ids)
    paths = [photo.replace("\\", "/") for photo in photos]
    indexes: list[dict[str, list[int]]] = [defaultdict(list) for _ in _SPELLINGS]
    for number, path in enumerate(paths):
        for spell, index in zip(_SPELLINGS, indexes, strict=True):
            for tail in _tails(spell(path)):
                index[tail].append(number)

    def candidates(name: str) -> tuple[int, list[int]]:
        for dropped, tail in enumerate(_tails(name.replace("\\", "/"))):
            for spell, index in zip(_SPELLINGS, indexes, strict=True):
                if found := index.get(spell(tail)):
                    return dropped, found
        return 0, []

    found = {name: candidates(name) for name in ids}
    if not any(numbers for _, numbers in found.values()):
        starts = defaultdict(list)
        for number, path in enumerate(paths):
            name = loose_id(path.rpartition("/")[2])
            for mark in re.finditer(r"[_ .-]", name):
                starts[name[: mark.start()]].append(number)
        found = {name: (0, starts.get(loose_id(name), [])) for name in ids}

    claims = defaultdict(list)
    for name, (dropped, numbers) in found.items():
        if len(numbers) > 1:
            raise FacevalueError(
                f"the stimulus '{name}' could be any of {listed(photos[n] for n in numbers)}; "
                "name fewer photos, or give the ids their folder and extension"
            )
        if numbers:
            claims[numbers[0]].append((name, dropped))
    matched = {}
    for number, names in claims.items():
        for name in _rightful(names, photos[number]):
            matched[name] = number
    return matched


def _rightful(claims: list[tuple[str, int]], photo: str) -> list[str]:
    """Of the ids that fit one photo: `smiling/1.jpg` does not name `neutral/1.jpg` when
    `neutral/1.jpg` is an id too."""
    folders = {name: _exact(name).replace("\\", "/").rpartition("/")[0] for name, _ in claims}
    if len({*folders.values()} - {""}) < 2:
        return list(folders)
    kept = {name: folders[name].count("/") + 1 - dropped for name, dropped in claims}
    best = [name for name in kept if kept[name] == max(kept.values())]
    if len({folders[name] for name in best}) > 1:
        raise FacevalueError(
            f"the stimuli {listed(best)} all match {photo}; put the photos in folders named as "
            "the ids' are"
        )
    return best


def _tails(path: str) -> Iterator[str]:
    """`a/b/c`, then `b/c`, then `c`."""
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
