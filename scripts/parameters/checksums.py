"""Pin the size and checksum of each OMI file that facevalue may download."""

from facevalue import omi
from facevalue.download import sha256_of
from facevalue.files import PARAMETERS
from facevalue.tables import write_rows


def build() -> None:
    names = ["attribute_means.csv", "attribute_ratings.zip"]
    names += [f"images/{stimulus}.jpg" for stimulus in omi.STIMULI]
    rows = (
        {"name": name, "size": path.stat().st_size, "sha256": sha256_of(path)}
        for name, path in zip(names, omi.files(names), strict=True)
    )
    write_rows(rows, {"name": str, "size": int, "sha256": str}, PARAMETERS / "omi-checksums.csv")
