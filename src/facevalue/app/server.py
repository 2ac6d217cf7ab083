"""`app`: explore faces in the browser."""

import contextlib
import ipaddress
import logging
import threading
import webbrowser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fastapi import FastAPI

from facevalue.app.edit_routes import edit_routes
from facevalue.app.explain_routes import explain_routes
from facevalue.app.photo_routes import photo_routes
from facevalue.app.shelf import Shelf
from facevalue.editing.request import DEFAULT_HOLDS
from facevalue.errors import FacevalueError
from facevalue.explaining.cues import can_explain
from facevalue.traits.backbone import load_backbone
from facevalue.traits.model import ModelLike, TraitModel, load_model
from facevalue.traits.names import FACTORS, shown_traits
from facevalue.web.guards import OwnPagesOnly
from facevalue.web.server import LOOPBACK, address, listen, make_site, run

logger = logging.getLogger(__name__)

MAX_UPLOAD = 100 * 10**6

# What high means, where a trait's name does not say.
_ENDS = {
    "age": "years",
    "gender": "feminine to masculine",
    "weight": "thin to heavy",
    "skin-color": "light to dark",
    "hair-color": "light to dark",
}


def serve_app(
    *,
    port: int = 8050,
    host: str = LOOPBACK,
    traits: str | Iterable[str] | None = None,
    model: ModelLike = None,
    open_browser: bool = False,
) -> None:
    """Run the app until interrupted. `traits` and `model` are as in `rate`."""
    site = app_site(host=host, traits=traits, model=model)
    listener = listen(host, port)
    logger.info("The app is at %s (Ctrl+C stops it)", address(listener))
    if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        logger.warning("Anyone on your network can use it, and photos cross it unencrypted.")
    threading.Thread(target=_warm_up, daemon=True).start()
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[address(listener)], daemon=True).start()
    run(site, listener)


def app_site(
    *, host: str = LOOPBACK, traits: str | Iterable[str] | None = None, model: ModelLike = None
) -> FastAPI:
    """The app as an ASGI application."""
    shelf = Shelf(load_model(model).with_shipped())
    shown = shown_traits(traits, shelf.model.traits)
    site = make_site(Path(__file__).with_name("static"), uploads={"/api/photos": MAX_UPLOAD})
    site.add_middleware(OwnPagesOnly, host=host)
    for routes in (photo_routes(shelf, shown), edit_routes(shelf, shown), explain_routes(shelf)):
        site.include_router(routes, prefix="/api")

    @site.get("/api/settings")
    async def settings() -> dict[str, Any]:
        return {
            "traits": _describe(shelf.model.select(shown)),
            "factors": FACTORS,
            "explainable": [name for name in shown if can_explain(name) and name not in FACTORS],
            "holds": DEFAULT_HOLDS,
            "max_upload": MAX_UPLOAD,
        }

    return site


def _warm_up() -> None:
    """Load the predictor while the user looks for a photo. A failure recurs there, and is shown."""
    with contextlib.suppress(FacevalueError, OSError):
        load_backbone()


def _describe(model: TraitModel) -> list[dict[str, Any]]:
    return [
        {"name": name, "mean": mean, "sd": sd, "error": error}
        | {"ends": _ENDS.get(name), "factor": name in FACTORS}
        for name, mean, sd, error in zip(
            model.traits, model.mean.tolist(), model.sd.tolist(), model.error.tolist(), strict=True
        )
    ]
