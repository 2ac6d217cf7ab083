"""Batches on a real Dask scheduler and workers, on loopback: `python benchmarks/scale.py [PART]`.

speed    `rate` on OMI photos with one one-thread worker, and with two; a count may follow
death    `rate` while a worker is killed
resume   each batch command, killed part of the way and finished on two workers
memory   the coordinator's memory over a million listed photos, with a cheap task for the model
"""

import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

import facevalue
from facevalue import omi
from facevalue.batch import run_batch
from facevalue.batch.connect import local_cluster
from facevalue.photos.collect import PhotoList, collect
from facevalue.tables import write_rows

PHOTOS, ROUNDS = 60, 4
ENTRIES = 1_000_000


def speed(count=300):
    """The two take turns, and each one's best round counts: other programs only ever slow one."""
    photos, rates, tables = omi.images(range(1, int(count) + 1)), {1: [], 2: []}, {}
    with local_cluster(1) as one, local_cluster(2) as two:
        clients = {1: one, 2: two}
        for client in clients.values():
            facevalue.rate(photos[:8], scheduler=client)  # each worker loads the models
        for workers, client in ROUNDS * list(clients.items()):
            start = time.perf_counter()
            tables[workers] = facevalue.rate(photos, scheduler=client)
            rates[workers].append(round(len(photos) / (time.perf_counter() - start), 1))
    print(f"photos a second with one worker: {rates[1]}; with two: {rates[2]}")
    print(f"{max(rates[2]) / max(rates[1]):.2f}x; same table: {tables[1].equals(tables[2])}")


def death():
    photos = omi.images(range(1, PHOTOS + 1))
    wanted = facevalue.rate(photos)

    def kill():
        """The first worker to have spent 3 s of CPU, which is in the middle of its share."""
        while True:
            for process in psutil.Process().children():
                if process.cpu_times().user > 3:
                    print("killing a worker")
                    return process.send_signal(signal.SIGKILL)
            time.sleep(0.05)

    threading.Thread(target=kill, daemon=True).start()
    print(f"same table as in one process: {facevalue.rate(photos, workers=2).equals(wanted)}")


def resume():
    """Every file must be, byte for byte, that of one unbroken run in one process."""
    photos = omi.images(range(1, 25))
    commands = [
        ["rate", *photos, "-o", "out/table.csv"],
        ["measure", *photos[:12], "-o", "out/table.csv"],
        ["delineate", *photos[:12], "-o", "out"],
        ["edit", *photos[:5], "--shift", "dominant=0.5", "-o", "out"],
        ["generate", "-n", "5", "-o", "out"],
    ]
    for words in commands:
        command = [sys.executable, "-m", "facevalue", *words]
        with tempfile.TemporaryDirectory() as whole, tempfile.TemporaryDirectory() as broken:
            subprocess.run(command, cwd=whole, check=True, capture_output=True)
            with subprocess.Popen(command, cwd=broken, stdout=subprocess.DEVNULL) as run:
                while run.poll() is None and not _has_results(broken):
                    time.sleep(0.01)
                run.kill()
            command += ["--workers", "2"]
            said = subprocess.run(command, cwd=broken, check=True, capture_output=True).stderr
            wanted, found = _files(whole), _files(broken)
        differing = {name for name, _ in wanted ^ found}
        print(f"{words[0]}: resumed: {b'Resuming' in said}; differing files: {sorted(differing)}")


def _has_results(folder):
    """A journal's log has three pages of 4 kB when it is empty, and gains two with a result."""
    return any(log.stat().st_size > 20_000 for log in Path(folder).rglob(".*journal-wal"))


def _files(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {(str(path.relative_to(folder)), path.read_bytes()) for path in files}


def memory():
    """The whole path but the model: a list, the scheduler, the journal and the table."""

    def task(source):
        return {"file": source.name, "length": len(source.name)}

    def watched(rows):
        for number, row in enumerate(rows, start=1):
            if number in (ENTRIES // 100, ENTRIES // 10, ENTRIES // 2, ENTRIES):
                print(f"{number:>9,}: {psutil.Process().memory_info().rss / 2**20:.0f} MB")
            yield row

    with tempfile.TemporaryDirectory() as folder:
        listed, table = Path(folder) / "photos.txt", Path(folder) / "table.csv"
        with listed.open("w") as file:
            file.writelines(f"{folder}/{number}.jpg\n" for number in range(ENTRIES))
        sources, start = collect(PhotoList(listed)), time.perf_counter()
        with run_batch(task, sources, failed=None, label="", resume=table, workers=2) as rows:
            write_rows(watched(rows), {"file": str, "length": int}, table)
        seconds, busy = time.perf_counter() - start, time.process_time()
        print(f"{ENTRIES / seconds:,.0f} entries/s; {1e6 * busy / ENTRIES:.0f} µs of CPU each")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, death, resume, memory)}
    if sys.argv[1:]:
        parts[sys.argv[1]](*sys.argv[2:])
    else:
        for name in parts:  # each in a process of its own, whose memory is its alone
            subprocess.run([sys.executable, __file__, name], check=True)
