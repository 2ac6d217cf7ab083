"""The 65 attributes, named and numbered as in Table 1 of Vernon et al."""

import re

NAMES = (
    *("Head area", "Head height", "Head width"),
    *("Orientation (front-profile)", "Orientation (up-down)", "Head tilt"),
    *("Eyebrow area", "Eyebrow height", "Eyebrow width", "Eyebrow gradient"),
    *("Eye area", "Iris area", "Eye height", "Eye width", "% Iris"),
    *("Nose area", "Nose height", "Nose width", "Nose curve", "Nose flare"),
    *("Jaw height", "Jaw gradient", "Jaw deviation", "Chin curve"),
    *("Mouth area", "Mouth height", "Top lip height", "Bottom lip height"),
    *("Mouth width", "Mouth gap", "Top lip curve", "Bottom lip curve"),
    *("Noseline separation", "Cheekbone position", "Cheek gradient", "Eye gradient"),
    *("Eyes position", "Eyebrows position", "Mouth position", "Nose position"),
    *("Eye separation", "Eyes-to-mouth distance", "Eyes-to-eyebrows distance"),
    *("Left head to left eye", "Right head to right eye"),
    *("Mouth-to-chin distance", "Mouth-to-nose distance"),
    *("Skin hue", "Skin saturation", "Skin value"),
    *("Eyebrow hue", "Eyebrow saturation", "Eyebrow value"),
    *("Lip hue", "Lip saturation", "Lip value", "Iris hue", "Iris saturation", "Iris value"),
    *("Skin hue variation", "Skin saturation variation", "Skin value variation"),
    *("Glasses", "Beard or moustache", "Stubble"),
)

KEYS = tuple("_".join(re.findall("[a-z]+", n.lower().replace("%", "percent"))) for n in NAMES)
# As a table's columns: 01_head_area, ..., 65_stubble.
ATTRIBUTES = tuple(f"{number:02}_{key}" for number, key in enumerate(KEYS, start=1))

GEOMETRIC, COLOURS, DETECTED = slice(0, 47), slice(47, 62), slice(62, 65)
