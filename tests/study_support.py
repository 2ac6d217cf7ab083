"""Small studies and simulated participants, for the tests and the benchmarks."""

import contextlib
import heapq
import itertools
import re
import secrets
from collections import Counter

import numpy as np
from fastapi.testclient import TestClient
from PIL import Image

import facevalue
from facevalue.study.folder import load_study
from facevalue.study.participants import Link, Participants, Refused
from facevalue.study.server import study_site
from facevalue.study.store import open_for_serving

ANSWERS = {"purpose": "faces", "performance": "well"}


def swatches(folder, names):
    """Tiny pictures, each of a colour of its own."""
    names = [f"{n + 1}.png" for n in range(names)] if isinstance(names, int) else names
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        colour = (number % 16 * 16, number // 16 % 16 * 16, number // 256 * 16)
        Image.new("RGB", (16, 16), colour).save(folder / name)
    return folder


def continua(folder, identities, levels=(-1, 0, 1)):
    """A folder as `edit --shift dominant=...` leaves it."""
    pairs = list(itertools.product(range(identities), levels))
    swatches(folder, [f"p{person}_{level}.png" for person, level in pairs])
    rows = [f"p{person}_{level}.png,p{person}.jpg,,{level}\n" for person, level in pairs]
    (folder / "manifest.csv").write_text("file,source,seed,dominant_asked\n" + "".join(rows))
    return folder


def configure(folder, **values):
    """Change lines of study.toml, as a user would. The values are TOML."""
    text = (folder / "study.toml").read_text(encoding="utf-8")
    for key, value in values.items():
        line = re.search(rf"^{key} = .*", text, re.MULTILINE)[0]
        text = text.replace(f"\n{line}", f"\n{key} = {value}", 1)
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder


def small_study(tmp_path, faces=5, traits="trustworthy", **options):
    photos = swatches(tmp_path / "photos", faces)
    return facevalue.new_study(tmp_path / "study", photos, traits, **options)


@contextlib.contextmanager
def client_of(folder, **options):
    with study_site(load_study(folder), **options) as site, TestClient(site) as client:
        yield client


class Visitor:
    """Makes the requests that a participant's browser makes, and sees no more than it does."""

    def __init__(self, client, **query):
        self.client, self.query, self.token = client, query, secrets.token_hex(16)

    def post(self, path, **body):
        return self.client.post(f"/api/{path}", json=body, headers={"x-participant": self.token})

    def image(self, number):
        return self.client.get(f"/api/images/{number}", headers={"x-participant": self.token})

    def join(self):
        return self.post("join", query=self.query)

    def resume(self):
        return self.post("resume", query=self.query)

    def respond(self, trial, rating, **more):
        return self.post("responses", **{"trial": trial, "rating": rating, "rt_ms": 800.4} | more)

    def rate(self, judge, stop=None):
        """Join, and give `judge(image bytes)` for each trial."""
        session = self.join().raise_for_status().json()
        for trial in range(session["next"], stop or len(session["trials"])):
            image = self.image(session["examples"] + trial).content
            self.respond(trial, judge(image)).raise_for_status()
        return self

    def finish(self, **answers):
        return self.post("survey", answers=ANSWERS | answers)


def judge_by(folder, rating_of):
    """A judge that knows each picture by its bytes, and rates it `rating_of(file name)`."""
    study = load_study(folder)
    names = {study.image(n).read_bytes(): one.file for n, one in enumerate(study.stimuli)}
    return lambda image: rating_of(names[image])


def recruit(folder, *, seed, drop_out=0.2, careless=0.05, seconds_apart=5.0):
    """Send people to a study on a simulated clock until it is full, and count who came.

    They overlap as on a platform: one arrives every few seconds, and each takes minutes.
    """
    study, random, now = load_study(folder), np.random.default_rng(seed), [0.0]
    truth = random.normal(50, 15, len(study.stimuli))
    counts, events, order = Counter(), [], itertools.count()

    def person(participants, token):
        faces = participants.plan(participants.join(token, Link())).trials[:, 0]
        kind = random.choice(
            ["dropped", "careless", "good"], p=[drop_out, careless, 1 - drop_out - careless]
        )
        counts[str(kind)] += 1
        ratings = (truth[faces] + random.normal(0, 9, len(faces))).clip(0, 100)
        if kind == "careless":
            ratings = random.uniform(0, 100, len(faces))
        last = random.integers(len(faces)) if kind == "dropped" else len(faces)
        for trial, pause in enumerate(random.uniform(2, 8, last)):
            yield pause
            participants.respond(token, trial, round(ratings[trial]), 1000 * pause)

    def platform(participants):
        while True:
            heapq.heappush(events, (now[0], next(order), person(participants, f"t{next(order)}")))
            yield random.exponential(seconds_apart)

    with open_for_serving(study) as database:
        database.execute("BEGIN")
        participants = Participants(study, database, seed=seed, clock=lambda: now[0])
        events.append((0.0, next(order), platform(participants)))
        while not counts["full"]:
            now[0], _, actor = heapq.heappop(events)
            try:
                if (pause := next(actor, None)) is not None:
                    heapq.heappush(events, (now[0] + pause, next(order), actor))
            except Refused as refusal:
                counts[refusal.reason] += 1
        database.commit()
    return counts
