"""What the user says about a file of ratings, and what the reader says back."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, cast

from facevalue.files import StrPath

LAYOUTS = ("long", "wide", "transposed", "means")


class Reading(TypedDict, total=False):
    """The options that settle what a file leaves open. Most files need none."""

    raters: Mapping[str, Any] | Sequence[str] | str | None  # keep the rows with COLUMN=VALUE
    layout: str | None
    stimulus_column: str | None
    rating_column: str | None
    trait_column: str | None
    rater_column: str | None
    repeat_column: str | None
    trait: str | None  # the name of the one trait that was rated
    stimuli: StrPath | None  # a table from the file's own labels, such as loop rows, to stimuli
    missing: Sequence[str | float] | None  # further codes for "no answer"
    sheet: str | None
    encoding: str | None


def with_defaults(reading: Reading, **defaults: str | None) -> Reading:
    return cast(Reading, defaults | {name: value for name, value in reading.items() if value})


@dataclass
class Notes:
    """What was read and what was skipped, gathered over all the files."""

    said: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)

    def say(self, text: str) -> None:
        if text not in self.said:
            self.said.append(text)

    def lines(self) -> list[str]:
        counts = [plural(count, what) for what, count in self.skipped.items() if count]
        return self.said + ([f"Skipped {', '.join(counts)}."] if counts else [])


def plural(count: int, what: str) -> str:
    """`3, "empty cell(s)"` as `3 empty cells`."""
    return f"{count:,} {what.replace('(s)', '' if count == 1 else 's')}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, the first few if there are many."""
    texts = [t if len(t := str(name)) <= 100 else f"{t[:40]}...{t[-57:]}" for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
