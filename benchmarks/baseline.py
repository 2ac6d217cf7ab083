"""The stated baseline: the plain fp32 `transformers` pipeline of the backbone, file to features.

It finds no faces. As a script, it reads the photos named on its command line.
"""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from PIL import Image
from transformers import SiglipImageProcessor, SiglipVisionModel

from facevalue.traits.weights import REPOSITORY, REVISION


def load_network() -> SiglipVisionModel:
    return SiglipVisionModel.from_pretrained(REPOSITORY, revision=REVISION).eval()


def load_pipeline() -> Callable[[Sequence[Path]], None]:
    processor = SiglipImageProcessor.from_pretrained(REPOSITORY, revision=REVISION)
    network = load_network()

    @torch.inference_mode()
    def run(paths: Sequence[Path]) -> None:
        for start in range(0, len(paths), 8):
            images = [Image.open(path).convert("RGB") for path in paths[start : start + 8]]
            network(**processor(images, return_tensors="pt"))

    return run


def seconds(work: Callable[[], object], times: int = 1) -> float:
    """The least of some runs."""
    spans = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        spans.append(time.perf_counter() - start)
    return min(spans)


if __name__ == "__main__":
    load_pipeline()([Path(name) for name in sys.argv[1:]])
