"""Measure the range of each layer's input, from which the int8 backbone takes its scales.

The faces are the paper's edited examples, which lie outside the rated set. No rating is used.
"""

import numpy as np

from facevalue import omi
from facevalue.archive import save_archive
from facevalue.photos.align import align_face
from facevalue.photos.find import choose_face
from facevalue.photos.read import read_photo
from facevalue.traits.backbone import RANGES
from facevalue.traits.graph import build_graph
from facevalue.traits.tokens import IS_REGISTER, SIZE
from facevalue.traits.weights import load_weights


def build() -> None:
    import onnxruntime  # after facevalue, which turns its telemetry off

    graph = build_graph(load_weights(), None, probe=True)
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    names = [output.name for output in graph.graph.output if output.name != "features"]
    photos = map(read_photo, sorted((omi.folder() / "edits").glob("*.jpg"))[::11])
    faces = [align_face(photo.pixels, choose_face(photo), SIZE) for photo in photos]
    runs = [session.run(names, {"pixels": face}) for face in faces]

    ranges = {}
    for name, *seen in zip(names, *runs, strict=True):
        inputs = np.concatenate(seen)  # [faces, tokens, channels]
        if name.endswith("fc2"):
            ranges[f"{name}.registers"] = np.abs(inputs[:, IS_REGISTER]).max(axis=0)
            inputs = inputs[:, ~IS_REGISTER]
        ranges[f"{name}.mean"] = mean = inputs.mean(axis=(0, 1))
        centred = inputs - mean if name.endswith(("qkv", "fc1")) else inputs  # by the layer norm
        ranges[f"{name}.reach"] = np.abs(centred).max(axis=(0, 1))
    halves = {name: array.astype(np.float16) for name, array in ranges.items()}
    save_archive(RANGES, "set of backbone ranges", halves)
