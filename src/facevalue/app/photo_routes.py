"""Bringing faces in, and asking what impression they make."""

import secrets
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from PIL import Image
from starlette.concurrency import run_in_threadpool

import facevalue
from facevalue.app.pictures import portrait
from facevalue.app.shelf import Item, Shelf
from facevalue.photos.collect import Source
from facevalue.photos.read import read_photo
from facevalue.photos.write import encode_image

Card = dict[str, Any]

_SMALL = 0.25  # a face below this share of its photo is shown close up at first


def photo_routes(shelf: Shelf, traits: list[str]) -> APIRouter:
    routes = APIRouter()

    def take_in(name: str, content: bytes, *, generated: bool = False) -> list[Card]:
        photo = Image.fromarray(read_photo(Source(name, content)).pixels)
        rated = facevalue.rate(Source(name, photo), traits=traits, model=shelf.model)
        rows = rated[rated["status"] == "ok"].fillna({"notes": ""}).to_dict("records")
        if not rows:
            raise facevalue.FacevalueError(f"no face was found in {name}")
        items = []
        for row in rows:
            card = {
                "name": name if len(rows) == 1 else f"{name}, face {row['face']}",
                "notes": row["notes"],
                "scores": {trait: row[trait] for trait in traits},
                "portrait": portrait(photo, row["x"], row["y"], row["width"], row["height"]),
                "close_up": len(rows) > 1 or row["height"] < _SMALL * max(photo.size),
                "generated": generated,
            }
            items.append(Item(name, content, row["face"], card))
            shelf.add(items[-1])
        return [item.card | {"id": item.id} for item in items]

    @routes.post("/photos")
    async def upload(
        request: Request, name: Annotated[str, Query(max_length=300)] = "photo"
    ) -> list[Card]:
        """The body is the file itself: a multipart form would be spooled to disk."""
        if not (content := await request.body()):
            raise facevalue.FacevalueError(f"{name}: the file is empty")
        return await run_in_threadpool(take_in, name, content)

    @routes.post("/generated")
    def generate() -> list[Card]:
        seed = secrets.randbelow(10**6)
        (image,) = facevalue.generate(1, seed=seed).images
        provenance = facevalue.inspect(image).provenance
        assert provenance
        content = encode_image(image, ".png", provenance)
        return take_in(f"generated-{seed}.png", content, generated=True)

    @routes.get("/faces/{key}")
    async def card(key: str) -> Card:
        return shelf.get(key).card | {"id": key}

    @routes.delete("/faces/{key}", status_code=204)
    async def forget(key: str) -> None:
        shelf.remove(key)

    return routes
