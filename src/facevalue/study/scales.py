"""The wording that a new study starts with. High always means what it means in the OMI data."""

from facevalue.errors import UsageError
from facevalue.study.config import Scale
from facevalue.traits.names import FACTORS, TRAITS, match_trait

_WORDING = {
    "age": ("How old does this person look?", "Young", "Old"),
    "gender": ("How feminine or masculine does this person look?", "Feminine", "Masculine"),
    "weight": ("How thin or heavy does this person look?", "Thin", "Heavy"),
    "skin-color": ("How light or dark is this person’s skin?", "Light", "Dark"),
    "hair-color": ("How light or dark is this person’s hair?", "Light", "Dark"),
    "long-haired": ("How long is this person’s hair?", "Short", "Long"),
    "looks-like-you": ("How much does this person look like you?", "Not at all", "Very much"),
    "godly": ("Does this person look as if they believe in God?", "Not at all", "Very much"),
    "outdoors": ("Does this photo look as if it was taken outdoors?", "Indoors", "Outdoors"),
    "liberal": ("How conservative or liberal does this person look?", "Conservative", "Liberal"),
}
_ADJECTIVES = {
    "approachability": "approachable",
    "youthful-attractiveness": "youthful and attractive",
    "dominance": "dominant",
    "asian": "Asian",
    "black": "Black",
    "hispanic": "Hispanic",
    "islander": "Pacific Islander",
    "middle-eastern": "Middle Eastern",
    "native": "Native American",
    "white": "White",
}


def trait_name(name: str) -> str:
    """The data set's spelling of a trait that it has, and the user's own of any other."""
    try:
        return match_trait(name.strip(), TRAITS + FACTORS)
    except UsageError:
        return name.strip()


def default_scale(trait: str, scale: str) -> Scale:
    if trait == "age" and scale == "slider":  # the slider reads as years
        return Scale(question=_WORDING[trait][0], low="0 years", high="100 years", show_number=True)
    if trait in _WORDING:
        question, low, high = _WORDING[trait]
        return Scale(question=question, low=low, high=high)
    word = _ADJECTIVES.get(trait, trait)
    low, high = f"Not {word}", word[0].upper() + word[1:]
    if scale == "likert":
        low, high = f"Not at all {word}", f"Very {word}"
    return Scale(question=f"How {word} does this person look?", low=low, high=high)
