"""The traits' names, and which of them are shown unasked."""

import difflib
from collections.abc import Iterable, Sequence

from facevalue.errors import UsageError

TRAITS = (
    *("trustworthy", "attractive", "dominant", "smart", "age", "gender", "weight", "typical"),
    *("happy", "familiar", "outgoing", "memorable", "well-groomed", "long-haired", "smug", "dorky"),
    *("skin-color", "hair-color", "alert", "cute", "privileged", "liberal", "asian"),
    *("middle-eastern", "hispanic", "islander", "native", "black", "white", "looks-like-you"),
    *("gay", "electable", "godly", "outdoors"),
)
FACTORS = ("approachability", "youthful-attractiveness", "dominance")

# Guesses at ethnicity, sexuality, religion or politics.
SENSITIVE = frozenset(
    {"asian", "black", "hispanic", "islander", "middle-eastern", "native", "white"}
    | {"gay", "godly", "liberal"}
)


def match_trait(name: str, known: Sequence[str]) -> str:
    """The known trait that `name` spells, in any letter case and with `_` or a space for `-`."""
    if name in known:
        return name
    spellings = {_plain(trait): trait for trait in known}
    if _plain(name) in spellings:
        return spellings[_plain(name)]
    close = [spellings[near] for near in difflib.get_close_matches(_plain(name), spellings)]
    advice = f"did you mean {' or '.join(close)}?" if close else f"choose from {', '.join(known)}"
    raise UsageError(f"unknown trait '{name}'; {advice}")


def shown_traits(asked: str | Iterable[str] | None, known: Sequence[str]) -> list[str]:
    """The traits to show: those named, `"all"`, or by default all but the sensitive ones."""
    if asked is None:
        return [trait for trait in known if _plain(trait) not in SENSITIVE]
    names = [name for name in (asked.split(",") if isinstance(asked, str) else asked) if name]
    if not names:
        raise UsageError("no trait was named; name some, or say 'all'")
    groups = (known if _plain(name) == "all" else [match_trait(name, known)] for name in names)
    return list(dict.fromkeys(trait for group in groups for trait in group))


def _plain(name: str) -> str:
    return name.strip().casefold().replace("_", "-").replace(" ", "-")
