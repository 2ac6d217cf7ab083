"""A study under load on loopback: its latency, and what it loses when it is killed.

Each simulated participant joins, and then once a second sends a response and fetches an image.
"""

import argparse
import asyncio
import contextlib
import json
import random
import secrets
import sqlite3
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import facevalue
from facevalue import omi

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import Server


class Participant:
    """Speaks HTTP over a bare connection: a client library would cost more than the server."""

    def __init__(self, port, record):
        self.port, self.record = port, record
        self.token, self.stream, self.acknowledged = secrets.token_hex(16), None, {}

    async def take_part(self, over):
        await asyncio.sleep(random.random())  # all arrive within one second
        session = json.loads(await self.request("join", {}))
        due = time.perf_counter()
        for trial in range(len(session["trials"])):
            await self.request(f"images/{session['examples'] + trial}")
            due += 1
            await asyncio.sleep(due - time.perf_counter())
            if over.is_set():
                break
            rating = random.randint(0, 100)
            reply = await self.request(
                "responses", {"trial": trial, "rating": rating, "rt_ms": 900}
            )
            assert json.loads(reply) == {"next": trial + 1}
            self.acknowledged[trial] = rating
            due = max(due, time.perf_counter() - 0.5)  # people do not catch up after an outage
        self.stream[1].close()

    async def request(self, path, body=None):
        """Send until answered, as the page does."""
        started = time.perf_counter()
        for _ in range(400):
            try:
                status, reply = await self.exchange(path, body)
            except (OSError, asyncio.IncompleteReadError) as error:
                self.record["cut off" if self.stream else "refused"].append(error)
                self.stream = None
                await asyncio.sleep(random.uniform(0.1, 0.5))
                continue
            assert status == 200, reply
            self.record[path.split("/")[0]].append(time.perf_counter() - started)
            return reply
        raise TimeoutError("the server did not come back")

    async def exchange(self, path, body):
        self.stream = self.stream or await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.stream
        content = "" if body is None else json.dumps(body)
        writer.write(
            f"{'GET' if body is None else 'POST'} /api/{path} HTTP/1.1\r\nhost: localhost\r\n"
            f"x-participant: {self.token}\r\ncontent-type: application/json\r\n"
            f"content-length: {len(content)}\r\n\r\n{content}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        length = int(head.split(b"content-length: ")[1].split(b"\r")[0])
        return int(head.split()[1]), await reader.readexactly(length)


async def load(server, count, meanwhile):
    record, over = defaultdict(list), asyncio.Event()
    crowd = [Participant(server.port, record) for _ in range(count)]
    async with asyncio.TaskGroup() as tasks:
        for participant in crowd:
            tasks.create_task(participant.take_part(over))
        await meanwhile(record)
        over.set()
    return crowd, record


def compare(crowd, folder):
    with contextlib.closing(sqlite3.connect(folder / "responses.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        query = "SELECT token, trial, rating FROM responses JOIN participants ON participant = id"
        stored = Counter(database.execute(query))
        (people,) = database.execute("SELECT count(*) FROM participants").fetchone()
    sent = Counter((one.token, *response) for one in crowd for response in one.acknowledged.items())
    print(
        f"  {sent.total():,} responses acknowledged: {(sent - stored).total()} lost, "
        f"{(stored - sent).total()} doubled; {people} participants stored"
    )


def steady(folder, count, seconds):
    with Server("study", "serve", folder) as server:
        crowd, record = asyncio.run(load(server, count, lambda record: asyncio.sleep(seconds)))
    errors = len(record["cut off"]) + len(record["refused"])
    print(f"{count} participants for {seconds} s: {errors} errors")
    for name in ("responses", "images", "join"):
        median, p99, worst = 1000 * np.percentile(record[name], [50, 99, 100])
        print(f"  {name:10} median {median:6.1f} ms, 99% {p99:6.1f} ms, worst {worst:6.1f} ms")
    compare(crowd, folder)


def killed(folder, count, kills):
    async def kill_again_and_again(record):
        for _ in range(kills):
            enough = len(record["responses"]) + count * random.uniform(0.5, 1.5)
            async with asyncio.timeout(30):
                while len(record["responses"]) < enough:
                    await asyncio.sleep(0.01)
            await asyncio.to_thread(server.kill)  # requests stay in flight meanwhile
            await asyncio.to_thread(server.start)
        await asyncio.sleep(2)

    with Server("study", "serve", folder) as server:
        crowd, record = asyncio.run(load(server, count, kill_again_and_again))
    print(f"{count} participants, {kills} SIGKILLs: {len(record['cut off']):,} connections cut off")
    compare(crowd, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=500)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--kills", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = facevalue.new_study(
            Path(scratch) / "study",
            omi.images(range(1, 151)),
            "trustworthy,dominant,smart",
            raters=options.participants,
        )
        for measure, amount in ((steady, options.seconds), (killed, options.kills)):
            if amount:
                measure(folder, options.participants, amount)
            for file in folder.glob("responses.sqlite*"):
                file.unlink()
