"""The pretrained vision tower of SigLIP 2 (Tschannen et al., 2025; Apache 2.0)."""

import hashlib
import json
import logging
import os
from pathlib import Path

import numpy as np

from facevalue.download import Remote, fetch, hub_url
from facevalue.errors import FacevalueError
from facevalue.files import cache_folder

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"

# The checkpoint has 1.5 GB, mostly text tower. Only its index and its last 372 MB are needed.
_URL = hub_url(REPOSITORY, REVISION, "model.safetensors")
INDEX = Remote(_URL, 49_016, "c131f2c0f44415b5469e9c9415c7d47cff3d45ee1330ed4f1eb650983ac13eb8", 8)
TOWER = Remote(
    _URL,
    size=371_536_896,
    sha256="18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5",
    offset=1_129_264_008,
)
_PREFIX = "vision_model."
_ADVICE = (
    f"Without a connection, copy model.safetensors of {REPOSITORY} into a folder and set "
    "FACEVALUE_BACKBONE to that folder."
)

logger = logging.getLogger(__name__)


def load_weights() -> dict[str, np.ndarray]:
    """The tower's tensors, from the folder that FACEVALUE_BACKBONE names or else from the hub."""
    index, tower = (_part(INDEX, "index.json"), _part(TOWER, "tower.bin"))
    start = TOWER.offset - INDEX.offset - INDEX.size  # the index counts from its own end
    weights = {}
    for name, entry in json.loads(index.tobytes()).items():
        if name.startswith(_PREFIX):
            first, last = (offset - start for offset in entry["data_offsets"])
            tensor = np.asarray(tower[first:last]).view("<f4").reshape(entry["shape"])
            weights[name.removeprefix(_PREFIX)] = tensor
    return weights


def _part(remote: Remote, name: str) -> np.ndarray:
    if folder := os.environ.get("FACEVALUE_BACKBONE"):
        path, offset = Path(folder) / "model.safetensors", remote.offset
        advice = f"put {REPOSITORY}'s file, at revision {REVISION}, in FACEVALUE_BACKBONE"
    else:
        path, offset = cache_folder() / "backbone" / REVISION / name, 0
        advice = "delete it, and it is downloaded again"
        if remote is TOWER and not path.exists():
            logger.info("Downloading the backbone (372 MB, once) to %s", path.parent)
        fetch(remote, path, label="Backbone", advice=_ADVICE)
    if not path.is_file():
        raise FacevalueError(f"{path} does not exist; {advice}")
    part = np.memmap(path, mode="r")[offset : offset + remote.size] if path.stat().st_size else None
    if part is None or hashlib.sha256(part.data).hexdigest() != remote.sha256:
        raise FacevalueError(f"{path} is damaged, or is another model; {advice}")
    return part
