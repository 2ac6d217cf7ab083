"""One 1024 px frame of a random network of config-f's size: `python benchmarks/stylegan_frame.py`.

The baseline is the direct transcription of the published formulas that the tests use.
"""

import statistics
import sys
import time
from pathlib import Path

import torch

from facevalue.spaces.stylegan.checkpoint import Weights
from facevalue.spaces.stylegan.generator import Generator

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from stylegan_support import config_f_tensors, reference_synthesis

FRAME_FLOPS = 2 * 74.3e9  # of the convolutions alone
ROUNDS = 3


def main():
    weights = Weights(config_f_tensors(), 1024, None, "random")
    generator = Generator(weights, "cpu")
    ws = generator.mapping(generator.draw([0]), 0.75)
    matrix = torch.randn(3072, 3072)
    jobs = {
        "facevalue": lambda: generator.synthesis(ws),
        "transcription": lambda: reference_synthesis(weights.tensors, ws),
        "matrix multiply": lambda: matrix @ matrix,
    }
    ours, theirs, _ = (job() for job in jobs.values())
    print(f"largest difference: {(ours - theirs).abs().max():.1e}")

    times = {name: [] for name in jobs}
    for _ in range(ROUNDS):  # in turns, so that a busy spell falls on all alike
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    ours, theirs, _ = (statistics.median(times[name]) for name in jobs)
    peak = 2 * len(matrix) ** 3 / min(times["matrix multiply"])
    print(f"{torch.get_num_threads()} threads, median of {ROUNDS}")
    print(f"facevalue {ours:.3f} s, transcription {theirs:.3f} s: {theirs / ours:.2f}x")
    print(
        f"{FRAME_FLOPS / ours / 1e9:.0f} GFLOP/s, "
        f"{FRAME_FLOPS / ours / peak:.0%} of torch.matmul's {peak / 1e9:.0f}"
    )


if __name__ == "__main__":
    main()
