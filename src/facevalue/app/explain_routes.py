"""Vernon et al.'s side: the reasons for an impression, the best photo, and the cartoon."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

import facevalue
from facevalue.app.pictures import data_url
from facevalue.app.shelf import Shelf


class Contest(BaseModel):
    faces: list[str]
    want: dict[str, float]


class Factors(BaseModel):
    shift: dict[str, float]


def explain_routes(shelf: Shelf) -> APIRouter:
    routes = APIRouter()

    @routes.get("/faces/{key}/explanation")
    def explain(key: str, traits: str) -> list[dict[str, Any]]:
        item = shelf.get(key)
        found = facevalue.explain(item.source, traits=traits, face=item.number, model=shelf.model)
        return [
            {
                "trait": impression.trait,
                "score": impression.score,
                "verdict": impression.verdict,
                "reasons": [{"words": one.words, "push": one.push} for one in impression.reasons],
                "rest": impression.rest,
                "image": data_url(marked),
            }
            for impression, marked in zip(found.impressions, found.marked, strict=True)
        ]

    @routes.post("/ranking")
    def pick(contest: Contest) -> dict[str, Any]:
        keys: dict[str, str] = {}  # by a name of its own, since two photos may share theirs
        for number, key in enumerate(contest.faces, start=1):
            name = shelf.get(key).card["name"]
            keys[f"{name} (photo {number})" if name in keys else name] = key
        sources = [facevalue.Source(name, shelf.get(key).content) for name, key in keys.items()]
        ranking = facevalue.pick(sources, want=contest.want, model=shelf.model)
        table = ranking.table[["rank", "file", "score", "reasons", "notes"]].astype(object)
        rows = table.where(table.notna(), None).to_dict("records")
        return {
            "verdict": ranking.verdict,
            "badges": [tile.badge for tile in ranking.tiles],
            "photos": [{**row, "id": keys[row["file"]]} for row in rows],
        }

    @routes.post("/cartoon")
    def cartoon(factors: Factors) -> Response:
        return Response(facevalue.cartoon(shift=factors.shift).svg, media_type="image/svg+xml")

    return routes
