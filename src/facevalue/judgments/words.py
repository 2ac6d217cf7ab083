"""The words that labs use in their headers and cells."""

import functools
import re
import unicodedata


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{word})" for word in words.split()))


# These match a whole header, as `key` spells it.
_STIMULUS = "stim|stimulus|stimuli|face|image|img|photo|picture|pic"
_RATER = "rater|participant|subject|subj|respondent|worker|judge|observer|perceiver|ppt"
ROLES = {
    "stimulus": _any_of(f"({_STIMULUS})(id|name|file|filename|path|url|number|num|no|code)?"),
    "rating": _any_of("rating response resp score answer value judge?ment ratingvalue"),
    "trait": _any_of("(trait|attribute|dimension|adjective|characteristic)(name|id)?"),
    "rater": _any_of(f"({_RATER})(id|name|number|num|no|nr|code)? pid prolific(pid|id)"),
    "repeat": _any_of("(is)?(repeat|repeated|retest) repetition ratingtype"),
}
# These count only where no header above does.
WEAK_ROLES = {
    "stimulus": _any_of("file(name|path)? item(id)? target(id)?"),
    "trait": _any_of("question scale"),
    "rater": _any_of("user(id)? (run|session|response|assignment)id sub subid"),
}
BOOKKEEPING = _any_of(
    r"(unnamed\d*)? x index row rt(ms)? (reaction|response)time(ms)? time(stamp|elapsed)? date "
    "duration.* trial(index|number|num|no|n|id)? block order session fold"
)
SPREAD = re.compile(r"(.*[ _.(-])?(n|sd|se|sem|std|var|count|ci)\)?|(n|sd|se|num)[ _.-].*", re.I)
ABOUT_RATER = _any_of(
    f"({_RATER})[a-z]+ age.* sex gender ethnicity race country nationality language education "
    "condition group consent attention.* (birth)?year.* sexpref"
)
SUMMARY = _any_of("(grand|overall)?(totals?|means?|average) sum avg median sd stdev std")
RATER_LABEL = _any_of(rf"({_RATER}|r|p|pp|s|sub)\d+ [0-9a-f]{{24}}")
STIMULUS_LABEL = _any_of(rf"({_STIMULUS}|f|cfd[a-z]*|item|target)\d.*")
TRAIT_LABEL = re.compile(
    "trait|factor|trust|attract|domina|compet|warm|smart|intell|happ|^age$|gender|mascul|femin|"
    "approach|threat|friend|aggress|typical|familiar|outgoing|memorab|health|confid|kind|honest|"
    "lik(e?ab|ing)"
)

IMAGE_SUFFIX = re.compile(r"\.(jpe?g|jfif|png|webp|tiff?|bmp|hei[cf]|avif|gif)$", re.I)
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "undefined", ".", "-"})

_INVISIBLE = dict.fromkeys([*range(9), *range(14, 28), 0x7F, 0xAD, 0x200B, 0x2060, 0xFEFF])


def tidy(text: str) -> str:
    """Text without stray spaces, and without the apostrophe that kept it from being a formula."""
    text = " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


@functools.lru_cache(maxsize=2**16)
def key(header: str) -> str:
    """A header's letters and digits in lower case, less Gorilla's prefix and a copy's number."""
    plain = unicodedata.normalize("NFKC", header).casefold().strip()
    return re.sub(r"^spreadsheet:|\.\d$|[\W_]", "", plain)


def is_a(kind: re.Pattern[str], header: str) -> bool:
    return kind.fullmatch(key(header)) is not None


def is_known(header: str) -> bool:
    return any(is_a(kind, header) for kind in ROLES.values())


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING


def plain_id(text: str) -> str:
    """An id as it was before a statistics program took it for a number: `12.0` is `12`."""
    return text.removesuffix(".0") if re.fullmatch(r"\d+\.0", text) else text


def natural(text: str) -> tuple[str, str]:
    """A sort key that puts `2` before `10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold()), text


def loose_id(text: str) -> str:
    """An id less its extension, letter case, leading zeros and the X that R puts before a digit."""
    text = IMAGE_SUFFIX.sub("", unicodedata.normalize("NFC", text)).casefold()
    return re.sub(r"(?<![^/])x?0*(?=\d)", "", text)
