"""What a participant's browser may send."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from facevalue.study.config import MAX_ANSWER, Question
from facevalue.study.participants import Link, Refused
from facevalue.web.server import encodable

Milliseconds = Annotated[float, Field(ge=0, le=10**10, allow_inf_nan=False)]

_ID = re.compile(r"\w[\w.@+-]{0,127}")


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Arrival(_Message):
    query: dict[str, str] = {}  # the parameters in the study's address

    def link(self) -> Link:
        query = {name.upper(): value.strip() for name, value in self.query.items()}
        prolific = "PROLIFIC_PID" in query
        person = query.get("PROLIFIC_PID" if prolific else "PARTICIPANT")
        # A template that the platform did not fill in would make everyone the same person.
        if person is not None and not _ID.fullmatch(person):
            raise Refused(422, "link", "The participant id in your link is not filled in properly.")
        ids = {name: value for name, value in query.items() if _ID.fullmatch(value)}
        return Link(person, ids.get("STUDY_ID"), ids.get("SESSION_ID"), prolific)


class Response(_Message):
    trial: Annotated[int, Field(ge=0, le=10**9)]
    rating: int
    rt_ms: Milliseconds
    shown_ms: Milliseconds | None = None
    showings: Annotated[int, Field(ge=1, le=10**6)] = 1


class Survey(_Message):
    answers: dict[str, Any]

    def checked(self, questions: list[Question]) -> dict[str, Any]:
        """The answers that were given to these questions."""
        answers = {}
        for question in questions:
            answer = self.answers.get(question.name)
            answer = encodable(answer).strip() if isinstance(answer, str) else answer
            if answer in (None, "", []):
                problem = "needs an answer" if question.required else None
            else:
                problem, answers[question.name] = _problem(question, answer), answer
            if problem:
                raise Refused(422, "answer", f"“{question.question}” {problem}.")
        return answers


def _problem(question: Question, answer: Any) -> str | None:
    match question.kind, answer:
        case "text", str():
            return f"takes up to {MAX_ANSWER} characters" if len(answer) > MAX_ANSWER else None
        case "number", int() | float() if not isinstance(answer, bool) and 0 <= answer < 10**9:
            return None
        case "one", str() if answer in question.choices:
            return None
        case "many", list() if all(choice in question.choices for choice in answer):
            return None
    wanted = {"text": "text", "number": "a number of 0 or more"}
    return f"takes {wanted.get(question.kind, 'the choices given')}"
