"""Fuzz the checkpoint reader: `python benchmarks/stylegan_fuzz.py [MUTANTS PER FILE]`, on Linux.

Each mutant of the tiny checkpoints in FACEVALUE_DATA must be read or refused, within 5 s of CPU
and 256 MB of new memory.
"""

import contextlib
import io
import os
import pickle
import pickletools
import random
import resource
import signal
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from facevalue.errors import FacevalueError
from facevalue.spaces.stylegan.checkpoint import read_weights

SECONDS, BYTES = 5, 2**28
LENGTHS = (b"\xff\xff\xff\x7f", b"\xff" * 8, b"\0" * 4, b"\0\0\0\0\1\0\0\0")


def structure(content):
    """Where the operations of a file's pickles start. Most other bytes are only weights."""
    stream, places = io.BytesIO(content), []
    with contextlib.suppress(ValueError):
        while True:
            places += [place for _, _, place in pickletools.genops(stream)]
    return places or range(len(content))


def mutate(content, places, rng):
    mutant = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.choice(places) + rng.choice([0, 1, 1, 2])
        match rng.randrange(5):
            case 0:
                mutant[at : at + 1] = rng.randbytes(1)
            case 1:
                mutant[at : at + 1] = rng.choice(pickletools.opcodes).code.encode("latin-1")
            case 2:
                length = rng.choice(LENGTHS)
                mutant[at : at + len(length)] = length
            case 3:
                del mutant[at : at + rng.randrange(1, 30)]
            case 4:
                start = rng.choice(places)
                mutant[at:at] = content[start : start + rng.randrange(1, 60)]
    return mutant


def zipped(legacy):
    """The same network as `torch.save` writes it today."""
    stream, file = io.BytesIO(legacy), io.BytesIO()
    ends = [list(pickletools.genops(stream))[-1][2] + 1 for _ in range(5)]
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("net/data.pkl", legacy[ends[2] : ends[3]])
        for key in pickle.loads(legacy[ends[3] : ends[4]]):
            count = int.from_bytes(stream.read(8), "little")
            archive.writestr(f"net/data/{key}", stream.read(4 * count))
    return file.getvalue()


def main(count):
    folder = Path(os.environ["FACEVALUE_DATA"]) / "stylegan2"
    names = ("tiny-tf.pkl", "tiny-ada.pkl", "tiny-rosinality.pt")
    files = {name: (folder / name).read_bytes() for name in names}
    files["the same, zipped"] = zipped(files["tiny-rosinality.pt"])
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + BYTES, mapped + BYTES))

    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "mutant"
        for name, content in files.items():
            path.write_bytes(content)
            read_weights(path)
            places, refused, slowest = structure(content), 0, 0.0
            for _ in range(count):
                path.write_bytes(mutate(content, places, rng))
                signal.setitimer(signal.ITIMER_PROF, SECONDS)  # which ends the process
                start = time.process_time()
                try:
                    read_weights(path)
                except FacevalueError as error:
                    if isinstance(error.__cause__, MemoryError):
                        raise
                    refused += 1
                slowest = max(slowest, time.process_time() - start)
            print(f"{name}: {refused} of {count} refused, the slowest in {slowest:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
