import base64
import io
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient
from PIL import Image

import facevalue
from facevalue.app import shelf
from facevalue.app.server import app_site
from facevalue.traits.names import SENSITIVE


def open_client(**options):
    return TestClient(app_site(**options), base_url="http://127.0.0.1:8050")


def upload(client, content, name="me.jpg"):
    return client.post("/api/photos", params={"name": name}, content=content)


def encoded(image):
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)), int)


@pytest.fixture(scope="module")
def client():
    return open_client()


@pytest.fixture(scope="module")
def photo(examples):
    return encoded(Image.open(examples[0]).resize((512, 512)))


@pytest.fixture(scope="module")
def card(client, photo):
    (card,) = upload(client, photo, "../é <b>.png").json()
    return card


@pytest.fixture
def ask(client, card):
    return lambda route, **body: client.post(f"/api/faces/{card['id']}/{route}", json=body)


def test_scores_and_errors_are_those_of_rate(client, card, photo):
    rated = facevalue.rate(photo)
    assert card["scores"] == pytest.approx(rated.iloc[0][list(card["scores"])].to_dict())
    traits = client.get("/api/settings").json()["traits"]
    assert {trait["name"]: trait["error"] for trait in traits} == rated.attrs["error"]


def test_sensitive_traits_are_shown_only_when_named(card):
    assert not SENSITIVE & set(card["scores"])
    traits = open_client(traits="happy,asian").get("/api/settings").json()["traits"]
    assert [trait["name"] for trait in traits] == ["happy", "asian"]


def test_the_download_is_the_edit_that_was_shown_and_that_edit_makes(ask, photo):
    shown = ask("edit", shift={"happy": -0.5}).json()
    saved = ask("image", shift={"happy": -0.5})
    (expected,) = facevalue.edit(photo, shift={"happy": -0.5}).images
    assert np.array_equal(pixels(saved.content), expected)
    assert abs(pixels(base64.b64decode(shown["image"].split(",")[1])) - expected).mean() < 3
    assert shown["changes"]["happy"] < 0
    assert shown["held"] == ["age", "gender", "skin-color"]
    assert facevalue.inspect(saved.content).provenance.recipe["shift"] == {"happy": -0.5}
    assert saved.headers["content-disposition"].endswith("''%C3%A9%20_b__happy-0.5.png")


def test_locks_overrule_the_default_holds(ask):
    locks = {"gender": False, "weight": True, "age": True}
    assert ask("edit", shift={"age": 0.3}, locks=locks).json()["held"] == ["skin-color", "weight"]


def test_a_preview_has_the_size_asked_for_and_follows_the_slider(ask):
    still, some, more = (
        pixels(ask("preview", shift=shift, size=256).content)
        for shift in ({}, {"age": 0.3}, {"age": 0.9})
    )
    assert still.shape == (256, 256, 3)
    assert 0 < abs(some - still).mean() < abs(more - still).mean()


def test_a_continuum_runs_along_the_trait_moved_last(ask):
    with zipfile.ZipFile(io.BytesIO(ask("continuum", shift={"age": -0.4}).content)) as archive:
        manifest = pd.read_csv(archive.open("manifest.csv"))
        recipes = [facevalue.inspect(archive.read(f)).provenance.recipe for f in manifest["file"]]
    assert manifest["age_asked"].tolist() == [-0.4, -0.2, 0, 0.2, 0.4]
    assert [recipe["shift"]["age"] for recipe in recipes] == manifest["age_asked"].tolist()
    assert Image.open(io.BytesIO(ask("animation", shift={"age": 0.2}).content)).n_frames > 10
    assert "move a slider" in ask("continuum").json()["error"]


def test_explanation_ranking_and_cartoon_are_those_of_the_api(client, card, photo, examples):
    reply = client.get(f"/api/faces/{card['id']}/explanation", params={"traits": "happy"})
    (shown,), (expected,) = reply.json(), facevalue.explain(photo, traits="happy").impressions
    assert [one["words"] for one in shown["reasons"]] == [one.words for one in expected.reasons]

    contents = [path.read_bytes() for path in examples[:3]]
    keys = [upload(client, content, "same.jpg").json()[0]["id"] for content in contents]
    ranked = client.post("/api/ranking", json={"faces": keys, "want": {"age": -1}}).json()
    youngest_first = np.argsort(facevalue.rate(contents)["age"])
    assert [row["id"] for row in ranked["photos"]] == [keys[index] for index in youngest_first]

    drawn = client.post("/api/cartoon", json={"shift": {"dominance": 1.5}})
    assert drawn.text == facevalue.cartoon(shift={"dominance": 1.5}).svg


def test_each_face_of_a_group_gets_a_card(client, examples):
    pair = np.hstack([Image.open(path).resize((400, 400)) for path in examples[:2]])
    cards = upload(client, encoded(Image.fromarray(pair))).json()
    assert [card["name"] for card in cards] == ["me.jpg, face 1", "me.jpg, face 2"]
    for card in cards:
        reply = client.post(f"/api/faces/{card['id']}/preview", json={"close_up": card["close_up"]})
        assert pixels(reply.content).shape == (1024, 1024, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"%PDF-1.7", "not an image"),
        (encoded(Image.new("RGB", (300, 300), "teal"))[:200], "cannot be decoded"),
        (encoded(Image.new("RGB", (300, 300), "teal")), "no face was found"),
    ],
    ids=["empty", "pdf", "truncated", "faceless"],
)
def test_a_bad_upload_is_named(client, content, message):
    reply = upload(client, content)
    assert reply.status_code == 422
    assert message in reply.json()["error"]
    assert "me.jpg" in reply.json()["error"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"shift": {"hapy": 1}}, "did you mean happy"),
        ({"shift": {"happy": 1e9}}, "within"),
        ({"shift": {"happy": [1, 2]}}, "shift.happy"),
        ({"size": 10**5}, "size"),
    ],
)
def test_a_bad_request_is_explained(ask, body, message):
    assert message in ask("preview", **body).json()["error"]


def test_other_sites_get_nothing(client, card):
    for headers in ({"origin": "https://site.example"}, {"host": "site.example"}):
        assert client.get(f"/api/faces/{card['id']}", headers=headers).status_code == 403


def test_photos_are_forgotten_when_removed_or_crowded_out(photo, monkeypatch):
    monkeypatch.setattr(shelf, "MAX_BYTES", 2.5 * len(photo))
    client = open_client()
    paths = [f"/api/faces/{upload(client, photo + bytes(n)).json()[0]['id']}" for n in range(3)]
    client.delete(paths[2])
    assert [client.get(path).status_code for path in paths] == [404, 200, 404]


def test_no_file_is_written_for_an_upload(client, ask, photo):
    written, watching = [], []

    def watch(event, details):
        if watching and event == "open" and details[2] & 3 and "__pycache__" not in str(details[0]):
            written.append(details[0])

    sys.addaudithook(watch)  # it cannot be removed, so it is switched off below
    watching.append(True)
    try:
        (card,) = upload(client, photo + bytes(3 * 10**6)).json()
        path = f"/api/faces/{card['id']}"
        assert client.post(f"{path}/image", json={"shift": {"age": 0.2}}).is_success
    finally:
        watching.clear()
    assert written == []


def test_a_generated_face_says_so_when_downloaded(client, data):
    (card,) = client.post("/api/generated").json()
    saved = client.post(f"/api/faces/{card['id']}/image", json={})
    assert facevalue.inspect(saved.content).provenance.kind == "generated"
