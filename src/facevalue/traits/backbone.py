"""The backbone: from an aligned face to features, on ONNX Runtime."""

import functools
import logging
import threading
from pathlib import Path
from typing import Any, Literal

import filelock
import numpy as np

from facevalue import threads
from facevalue.archive import load_archive
from facevalue.download import sha256_of
from facevalue.errors import FacevalueError
from facevalue.files import PARAMETERS, atomic, cache_folder
from facevalue.traits.weights import REPOSITORY, REVISION, load_weights

# Saved models name the features that they were fitted on. Whatever changes the features (the
# alignment, the tokens, the graph) needs a new number here, and a way to open the older models.
IDENTITY = f"{REPOSITORY}@{REVISION[:12]}/1"
FEATURES = 7 * 768  # two regions in each of three blocks, and the tower's own output
LAYERS, STEADYING = PARAMETERS / "backbone.npz", PARAMETERS / "steadying.npz"

Precision = Literal["int8", "fp32"]

logger = logging.getLogger(__name__)
_loading = threading.Lock()


class Backbone:
    """One network, which any number of threads may call at once."""

    def __init__(self, session: Any) -> None:
        self._session = session

    def __call__(self, aligned: np.ndarray) -> np.ndarray:
        """From one aligned face [224, 224, 3] to its features, ready for ridge as they are."""
        return steady(self.pooled(aligned))

    def pooled(self, aligned: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"pixels": np.ascontiguousarray(aligned)})[0]


def steady(pooled: np.ndarray) -> np.ndarray:
    """Standardise, and damp the directions in which cropping, mirroring and wear move a face."""
    fitted = _load_arrays(STEADYING)
    standard, nuisance = (pooled - fitted["mean"]) / fitted["scale"], fitted["directions"]
    # einsum, unlike BLAS, gives the same bits on any number of threads.
    along = np.einsum("...f,df->...d", standard, nuisance) * fitted["damping"]
    return standard - np.einsum("...d,df->...f", along, nuisance)


def load_backbone(precision: Precision | None = None) -> Backbone:
    """By default fp32 on a CUDA GPU that works, and otherwise int8 on the CPU."""
    with _loading:
        return _load(precision)


@functools.cache
def _load(precision: Precision | None) -> Backbone:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    if precision is None and "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        onnxruntime.preload_dlls()
        session = _session("fp32", ("CUDAExecutionProvider", {"use_tf32": "0"}))
        if "CUDAExecutionProvider" in session.get_providers():
            return Backbone(session)
        logger.info("No CUDA GPU could be used; rating on the CPU")
    return Backbone(_session(precision or "int8"))


def _session(precision: Precision, *gpu: tuple[str, dict[str, str]]) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads.count()
    options.log_severity_level = 3
    # Idle threads must sleep: the cores are needed to decode and landmark the next photos.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    path = _graph_file(precision)
    try:
        return onnxruntime.InferenceSession(path, options, [*gpu, "CPUExecutionProvider"])
    except Exception as error:  # its errors share no base class
        raise FacevalueError(
            f"the backbone could not be loaded ({error}); delete {path}, and it is built again"
        ) from error


def _graph_file(precision: Precision) -> Path:
    """The graph, built from the pretrained weights on first use."""
    version = f"{IDENTITY.rpartition('/')[2]}-{sha256_of(LAYERS)[:12]}"
    path = cache_folder() / "backbone" / REVISION / f"{precision}-{version}.onnx"
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(path.with_suffix(".lock")):
        if not path.exists():
            from facevalue.traits.graph import build_graph

            graph = build_graph(load_weights(), _load_arrays(LAYERS), int8=precision == "int8")
            with atomic(path) as draft:
                draft.write_bytes(graph.SerializeToString())
    return path


@functools.cache
def _load_arrays(path: Path) -> dict[str, np.ndarray]:
    arrays = load_archive(path, "part of the backbone").arrays
    return {name: a.astype(np.float32) if a.dtype.kind == "f" else a for name, a in arrays.items()}
