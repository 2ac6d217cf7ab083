"""The peak memory of `facevalue rate` on 100 photos and on many (by default 10,000).

FACEVALUE_DATA=... python benchmarks/rating_memory.py [PHOTOS]
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from facevalue import omi

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for count in (100, int(sys.argv[1]) if sys.argv[1:] else 10_000):
            photos = itertools.islice(itertools.cycle(omi.images()), count)
            (listed := Path(folder, "list.txt")).write_text("\n".join(map(str, photos)))
            words = ["rate", "--list", listed, "-o", Path(folder, "ratings.csv")]
            start = time.perf_counter()
            child = subprocess.Popen([sys.executable, "-m", "facevalue", *words])
            peak = os.wait4(child.pid, 0)[2].ru_maxrss / 1024  # Linux counts in kB
            print(f"{count} photos: {peak:.0f} MB, {time.perf_counter() - start:.0f} s")
