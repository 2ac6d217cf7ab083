"""`study serve`: the pages and the six requests that a participant's browser makes."""

import contextlib
import logging
import sqlite3
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import filelock
from fastapi import FastAPI, Request, responses
from markdown_it import MarkdownIt

from facevalue.errors import FacevalueError
from facevalue.files import StrPath
from facevalue.study.assignment import PRACTICE
from facevalue.study.config import MAX_ANSWER, RANGES, read_text
from facevalue.study.folder import STIMULI, TEXTS, Study, load_study
from facevalue.study.messages import Arrival, Response, Survey
from facevalue.study.participants import Participants, Refused
from facevalue.study.store import GroupCommit, open_for_serving
from facevalue.web.guards import refusal
from facevalue.web.server import LOOPBACK, address, listen, make_site, run

logger = logging.getLogger(__name__)

PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete"
PROLIFIC_QUERY = (
    "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
)


def serve_study(
    folder: StrPath, *, port: int = 8000, host: str = LOOPBACK, preview: bool = False
) -> None:
    """Run a study until interrupted. With `preview`, try it out and store nothing."""
    study = load_study(folder)
    with study_site(study, preview=preview) as site:
        listener = listen(host, port)
        logger.info("The study is at %s (Ctrl+C stops it)", address(listener))
        if preview:
            logger.info("This is a preview: nothing is stored, and each new tab starts afresh.")
        elif study.config.recruitment.prolific_only:
            logger.info("On Prolific, end its public address with %s", PROLIFIC_QUERY)
        sample = resources.files(__package__) / "templates" / "consent.md"
        if read_text(study.folder / "consent.md") == sample.read_text(encoding="utf-8"):
            logger.warning("consent.md is still the sample: put in the text approved for you.")
        run(site, listener)


@contextlib.contextmanager
def study_site(study: Study, *, preview: bool = False) -> Iterator[FastAPI]:
    """The study as an ASGI application, with its database open."""
    for face in range(len(study.stimuli)):
        if not study.image(face).is_file():
            raise FacevalueError(f"{study.image(face)} is missing from the study folder")
    if study.config.design.counterbalance and study.identity.max() + 1 == len(study.rated):
        raise FacevalueError(
            f"design.counterbalance is true, but no two faces in {study.folder / STIMULI} share an "
            "identity; give the versions of each person the same one"
        )
    with contextlib.ExitStack() as stack:
        try:
            if not preview:
                stack.enter_context(filelock.FileLock(study.folder / ".serving", blocking=False))
        except filelock.Timeout as error:
            raise FacevalueError(f"{study.folder} is being served already") from error
        database = stack.enter_context(open_for_serving(study, preview=preview))
        yield _make_site(study, database, preview)


def _make_site(study: Study, database: sqlite3.Connection, preview: bool) -> FastAPI:
    site = make_site(Path(__file__).with_name("static"))
    participants = Participants(study, database, open_to_all=preview)
    transaction = GroupCommit(database).transaction
    (study_id,) = database.execute("SELECT id FROM study").fetchone()
    markdown = MarkdownIt("js-default")  # HTML in the texts stays text
    consent, instructions, debrief = (
        markdown.render(read_text(study.folder / name)) for name in TEXTS
    )
    front_page = _describe_study(study) | {"id": study_id, "preview": preview}
    front_page |= {"consent": consent, "instructions": instructions}
    lowest, highest = RANGES[study.config.design.scale]

    @site.post("/api/responses")
    async def respond(request: Request, response: Response) -> responses.JSONResponse:
        if not lowest <= response.rating <= highest:
            raise Refused(422, "range", f"A rating must be from {lowest} to {highest}.")
        async with transaction():
            following = participants.respond(_token(request), **vars(response))
        return responses.JSONResponse({"next": following})

    @site.get("/api/images/{number:int}")
    async def image(request: Request) -> responses.Response:
        """The participant's own examples and then trials, by number: it says nothing of a face."""
        plan = participants.plan(participants.get(_token(request)))
        faces = [*plan.examples.tolist(), *plan.trials[:, 0].tolist()]
        if (number := request.path_params["number"]) >= len(faces):
            raise Refused(404, "image", "There is no such image.")
        return responses.Response(study.image(faces[number]).read_bytes(), media_type="image/jpeg")

    @site.get("/api/study")
    async def describe() -> responses.JSONResponse:
        return responses.JSONResponse(front_page)

    @site.post("/api/resume")
    async def resume(request: Request, arrival: Arrival) -> responses.JSONResponse:
        async with transaction():
            participant = participants.find(_token(request), arrival.link())
        return session(participant) if participant else responses.JSONResponse({"stage": "consent"})

    @site.post("/api/join")
    async def join(request: Request, arrival: Arrival) -> responses.JSONResponse:
        async with transaction():
            participant = participants.join(_token(request), arrival.link())
        return session(participant)

    @site.post("/api/survey")
    async def finish(request: Request, survey: Survey) -> responses.JSONResponse:
        async with transaction():
            participant = participants.finish(_token(request), survey.checked(study.config.survey))
        return session(participant)

    def session(participant: sqlite3.Row) -> responses.JSONResponse:
        state = _describe_session(participants, participant)
        if state["stage"] == "done":
            code = study.config.recruitment.completion_code
            state |= {"debrief": debrief, "code": code}
            if participant["prolific"]:
                state["return_to"] = f"{PROLIFIC_RETURN}?{urlencode({'cc': code})}"
        return responses.JSONResponse(state)

    @site.exception_handler(Refused)
    async def refused(request: Request, error: Refused) -> responses.JSONResponse:
        return refusal(error.status, str(error), reason=error.reason)

    @site.exception_handler(sqlite3.Error)
    async def unavailable(request: Request, error: sqlite3.Error) -> responses.JSONResponse:
        logger.error("A response could not be stored, and will be sent again: %s", error)
        return refusal(503, "The study cannot store anything at the moment.")

    return site


def _token(request: Request) -> str:
    """The secret that the browser made up for itself, so that even joining can be retried."""
    token = request.headers.get("x-participant", "")
    if not 32 <= len(token) <= 64:
        raise Refused(401, "unknown", "You have not joined this study.")
    return token


def _describe_study(study: Study) -> dict[str, Any]:
    config = study.config
    return {
        "title": config.title,
        "agreement": config.agreement,
        "minutes": config.recruitment.minutes,
        "scale": config.design.scale,
        "range": RANGES[config.design.scale],
        "exposure_ms": config.design.exposure_ms,
        "survey": [question.model_dump() for question in config.survey],
        "max_answer": MAX_ANSWER,
    }


def _describe_session(participants: Participants, participant: sqlite3.Row) -> dict[str, Any]:
    config, plan = participants.study.config, participants.plan(participant)
    return {
        "token": participant["token"],
        "stage": participants.stage(participant),
        "next": participant["answered"],
        "seconds_left": participants.seconds_left(participant),
        "examples": len(plan.examples),
        "scales": [config.traits[t].model_dump() for t in config.design.groups[participant["grp"]]],
        "trials": [
            {"scale": trait, "practice": kind == PRACTICE}
            for _, trait, kind in plan.trials.tolist()
        ],
    }
