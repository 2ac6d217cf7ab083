"""MediaPipe's networks, on square crops. No other module knows of MediaPipe."""

import contextlib
import importlib
import os
import queue
import sys
import threading
import types
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from facevalue.photos.opencv import cv2

INPUT_SIZE = 192  # of the detector and of the mesh

_GRAPHS = {
    "detections": """
        node { calculator: "FaceDetectionFullRangeCpu"
               input_stream: "IMAGE:image" output_stream: "DETECTIONS:detections" }""",
    "landmarks": """
        input_stream: "region"
        node { calculator: "ConstantSidePacketCalculator" output_side_packet: "PACKET:attention"
               options { [mediapipe.ConstantSidePacketCalculatorOptions.ext] {
                   packet { bool_value: true } } } }
        node { calculator: "FaceLandmarkCpu" input_side_packet: "WITH_ATTENTION:attention"
               input_stream: "IMAGE:image" input_stream: "ROI:region"
               output_stream: "LANDMARKS:landmarks" }""",
    "mask": """
        node { calculator: "ConstantSidePacketCalculator" output_side_packet: "PACKET:general"
               options { [mediapipe.ConstantSidePacketCalculatorOptions.ext] {
                   packet { int_value: 0 } } } }
        node { calculator: "SelfieSegmentationCpu" input_side_packet: "MODEL_SELECTION:general"
               input_stream: "IMAGE:image" output_stream: "SEGMENTATION_MASK:mask" }""",
}
# A graph serves one thread at a time, so each is borrowed and handed back.
_idle: dict[str, queue.SimpleQueue[Any]] = defaultdict(queue.SimpleQueue)
_starting = threading.Lock()


def detect(crop: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """Each face's score, and its box corners and eyes [4, 2] as fractions of the crop."""
    found = []
    for detection in _run("detections", crop) or ():
        box = detection.location_data.relative_bounding_box
        corners = [(box.xmin, box.ymin), (box.xmin + box.width, box.ymin + box.height)]
        eyes = [(point.x, point.y) for point in detection.location_data.relative_keypoints[:2]]
        found.append((detection.score[0], np.array(corners + eyes)))
    return found


def mesh(crop: np.ndarray) -> np.ndarray | None:
    """The landmarks [478, 3] of an upright face that fills the crop, as fractions of it."""
    found = _run("landmarks", crop)
    return np.array([(point.x, point.y, point.z) for point in found.landmark]) if found else None


def person_mask(crop: np.ndarray) -> np.ndarray:
    """How surely each pixel of a portrait is the person, hair included, from 0 to 1."""
    mask = _run("mask", cv2.resize(crop, (256, 256), interpolation=cv2.INTER_AREA))
    return cv2.resize(mask, (crop.shape[1], crop.shape[0]))


def _run(output: str, crop: np.ndarray) -> Any:
    try:
        graph = _idle[output].get_nowait()
    except queue.Empty:
        graph = _start(output)
    result = getattr(graph.process(_inputs(output, crop)), output)
    _idle[output].put(graph)
    return result


def _inputs(output: str, crop: np.ndarray) -> dict[str, Any]:
    from mediapipe.framework.formats.rect_pb2 import NormalizedRect

    inputs = {"image": np.ascontiguousarray(crop)}
    if output == "landmarks":
        inputs["region"] = NormalizedRect(x_center=0.5, y_center=0.5, width=1, height=1)
    return inputs


def _start(output: str) -> Any:
    with _starting:
        with _postponed("matplotlib.pyplot"):  # half of MediaPipe's import time, only for drawing
            from google.protobuf import text_format
            from mediapipe.framework.calculator_pb2 import CalculatorGraphConfig
            from mediapipe.python.solution_base import SolutionBase

        warnings.filterwarnings("ignore", r"SymbolDatabase\.GetPrototype", UserWarning)
        streams = f'input_stream: "image" output_stream: "{output}"'
        config = text_format.Parse(streams + _GRAPHS[output], CalculatorGraphConfig())
        with _silence():
            graph = SolutionBase(graph_config=config)
            graph.process(_inputs(output, np.zeros((INPUT_SIZE, INPUT_SIZE, 3), np.uint8)))
        return graph


@contextlib.contextmanager
def _postponed(name: str) -> Iterator[None]:
    """Whoever imports this module within the block gets one that loads on its first use."""

    def attribute(key: str) -> Any:
        if sys.modules.get(name) is stand_in:
            raise AttributeError(key)
        return getattr(importlib.import_module(name), key)

    stand_in = types.ModuleType(name)
    vars(stand_in)["__getattr__"] = attribute
    placed = sys.modules.setdefault(name, stand_in) is stand_in
    try:
        yield
    finally:
        if placed:
            del sys.modules[name]


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    """MediaPipe's C++ code logs as a graph starts, and has no switch for that."""
    sys.stderr.flush()
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)
