"""Serving the page's own files, which need no key."""

from functools import cache
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from viewcone.coordinator.actions.packs import PackFile
from viewcone.coordinator.api.phrases import phrase_route

PAGE = Path(__file__).parents[1] / "web"


def add_page(app: FastAPI, translations: Path | None) -> None:
    routes = {
        "/": lambda request: FileResponse(PAGE / "index.html"),
        # A service worker answers only for its own folder.
        "/service-worker.js": lambda request: FileResponse(PAGE / "offline/service-worker.js"),
        "/docs": lambda request: RedirectResponse("./#/api"),
        "/page/phrases": phrase_route(PAGE / "languages", translations),
        "/page/files": _list_files,
    }
    for path, route in routes.items():
        app.add_route(path, route, include_in_schema=False)
    app.mount("/page", StaticFiles(directory=PAGE))


def _list_files(request: Request) -> Response:
    return JSONResponse([file.model_dump() for file in _visitors_files()])


@cache
def _visitors_files() -> list[PackFile]:
    """What a phone has to keep, for the page to open with no network."""
    names = (path.relative_to(PAGE) for path in sorted(PAGE.rglob("*.*")))
    return [
        PackFile.of(f"page/{name}", (PAGE / name).read_bytes())
        for name in names
        if name.parts[0] not in ("curator", "languages") and name.suffix not in (".ts", ".txt")
    ]
