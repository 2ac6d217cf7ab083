"""Fit the backbone to faces: which neurons to keep, the int8 scales, and the steadying.

No rating is used. All this defines the features, so a rebuild needs a new `IDENTITY`.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from parameters.views import training_views
from PIL import Image

from facevalue import omi, threads
from facevalue.archive import save_archive
from facevalue.photos.align import align_face
from facevalue.photos.find import find_faces
from facevalue.traits.backbone import LAYERS, STEADYING, load_backbone
from facevalue.traits.graph import BLOCKS, build_graph
from facevalue.traits.tokens import IS_REGISTER, SIZE
from facevalue.traits.weights import load_weights

STIMULI = omi.STIMULI[::5]
PRUNED, KEPT_NEURONS = range(8, BLOCKS), 896  # of 3,072
DIRECTIONS, DAMPING = 48, 150
KIND = "part of the backbone"


def build() -> None:
    with ThreadPoolExecutor(threads.count()) as pool:
        views = np.array(list(pool.map(aligned_views, STIMULI)))  # [faces, views, 224, 224, 3]
        save_archive(LAYERS, KIND, measure_layers(views[::2, 0]))
        pooled = np.array(list(pool.map(load_backbone("int8").pooled, np.concatenate(views))))
    save_archive(STEADYING, KIND, fit_steadying(pooled.reshape(*views.shape[:2], -1)))


def aligned_views(stimulus: int) -> list[np.ndarray]:
    with Image.open(omi.images([stimulus])[0]) as image:
        views = [image, *training_views(image, find_faces(np.asarray(image))[0], stimulus)]
        return [
            align_face(pixels, find_faces(pixels)[0], SIZE) for pixels in map(np.asarray, views)
        ]


def measure_layers(faces: np.ndarray) -> dict[str, np.ndarray]:
    import onnxruntime  # after facevalue, which turns its telemetry off

    weights = load_weights()
    graph = build_graph(weights, {}, int8=False, probe=True)
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    names = [output.name for output in graph.graph.output if output.name != "pooled"]
    runs = [session.run(names, {"pixels": face}) for face in faces]

    measured = {}
    for name, *seen in zip(names, *runs, strict=True):
        inputs = np.concatenate(seen)  # [faces, tokens, channels]
        block, layer = name.split(".")
        if layer == "fc2":
            registers, inputs = inputs[:, IS_REGISTER], inputs[:, ~IS_REGISTER]
            if int(block) in PRUNED:
                # A neuron matters by how much it varies what the block adds to the tokens.
                power = inputs.var(axis=(0, 1)) + (registers**2).mean(axis=0).sum(axis=0) / 30
                effect = power * (weights[f"encoder.layers.{block}.mlp.fc2.weight"] ** 2).sum(
                    axis=0
                )
                kept, resting = np.sort(np.argsort(-effect)[:KEPT_NEURONS]), inputs.mean((0, 1))
                resting[kept] = 0
                measured |= {f"{block}.neurons": kept, f"{block}.resting": resting}
                registers, inputs = registers[..., kept], inputs[..., kept]
            measured[f"{name}.registers"] = np.abs(registers).max(axis=0)
        measured[f"{name}.mean"] = mean = inputs.mean(axis=(0, 1))
        centred = inputs - mean if layer in ("qkv", "fc1") else inputs  # by the layer norm
        measured[f"{name}.reach"] = np.abs(centred).max(axis=(0, 1))
    return {
        k: a.astype(np.float16 if a.dtype.kind == "f" else np.int16) for k, a in measured.items()
    }


def fit_steadying(pooled: np.ndarray) -> dict[str, np.ndarray]:
    """From [faces, views, features], the first view being the original.

    Ridge on the damped features is ridge with a further penalty on how far views' ratings differ.
    """
    mean, scale = pooled[:, 0].mean(axis=0), pooled[:, 0].std(axis=0)
    standard = (pooled - mean) / scale
    moves = np.concatenate(standard[:, 1:] - standard[:, :1])
    _, sizes, directions = np.linalg.svd(moves, full_matrices=False)
    share = sizes[:DIRECTIONS] ** 2 / (standard[:, 0] ** 2).sum()
    return {
        "mean": mean,
        "scale": scale,
        "directions": directions[:DIRECTIONS].astype(np.float16),
        "damping": 1 - 1 / np.sqrt(1 + DAMPING * share),
    }
