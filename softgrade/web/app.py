"""The application: the API and the page, behind the guards."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from softgrade import __version__
from softgrade.errors import SoftgradeError
from softgrade.text.readability import fkgl
from softgrade.text.terms import Terms
from softgrade.web.caught import routing_warnings
from softgrade.web.guards import Guards
from softgrade.web.problems import Conflict, NotFound
from softgrade.web.routes import router
from softgrade.web.workspace import Workspace

_STATIC = Path(__file__).parent / "static"
_STATUSES = {NotFound: 404, Conflict: 409}


def create_app(workspace: Workspace) -> FastAPI:
    """The ASGI application for a workspace. It begins to load the models when it starts.

    Example:
        uvicorn.run(create_app(Workspace(folder, models)), host="127.0.0.1", port=8000)
    """

    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        # The dictionaries load on first use. That happens here, before two threads could both begin it.
        fkgl("Rivers run.")
        Terms("river")
        with routing_warnings():
            workspace.models.load()
            yield
            workspace.worker.close()

    # FastAPI's own pages of documentation are left out, since they load their scripts from another host.
    app = FastAPI(
        title="softgrade",
        summary="Rewrite English text for US school grades, review it, and export it.",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        lifespan=running,
    )
    app.state.workspace = workspace
    app.add_middleware(Guards)
    app.add_exception_handler(SoftgradeError, _refuse_mistake)
    app.add_exception_handler(RequestValidationError, _refuse_malformed)
    app.include_router(router)

    # Windows takes these types from its registry, where they are often wrong, and browsers then refuse the files.
    for suffix, media_type in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_api_route("/", lambda: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    return app


def _refuse_mistake(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, _STATUSES.get(type(error), 400))  # type: ignore[arg-type]


def _refuse_malformed(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"][1:])) or "the request"
    return JSONResponse({"detail": f"{place}: {first['msg'].removeprefix('Value error, ')}"}, 422)
