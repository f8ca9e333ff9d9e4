"""The application: every route, the page, and what wraps them."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from pydantic.alias_generators import to_camel

from viewcone.coordinator.api.errors import handle_errors
from viewcone.coordinator.api.middleware import Recording
from viewcone.coordinator.api.page import add_page
from viewcone.coordinator.api.routes import (
    changes,
    curation,
    field,
    google,
    jobs,
    keys,
    labelling,
    landmarks,
    models,
    offline,
    photos,
    recognition,
    regions,
    status,
    visitors,
)
from viewcone.coordinator.api.server import Server
from viewcone.coordinator.service import Service

SUBJECTS = (
    recognition,
    google,
    visitors,
    offline,
    jobs,
    landmarks,
    photos,
    regions,
    labelling,
    models,
    curation,
    changes,
    field,
    keys,
    status,
)


def create_app(service: Service) -> FastAPI:
    server = Server(service)
    app = FastAPI(
        title="Viewcone",
        version=version("viewcone"),
        lifespan=lambda app: server.running(),
        generate_unique_id_function=lambda route: to_camel(route.name),
        # FastAPI's own pages would load scripts from other hosts, and need no key.
        openapi_url=None,
        redirect_slashes=False,
        # A trace holds the address as it was sent, and so perhaps a key.
        telemetry={"exclude": lambda scope: True},
    )
    app.state.server = server
    handle_errors(app)
    if origins := service.settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Change-Id", "ETag", "Location", "Retry-After"],
        )
    app.add_middleware(Recording, metrics=server.metrics)
    for subject in SUBJECTS:
        for router in subject.ROUTERS:
            app.include_router(router)
    add_page(app, service.settings.translations)
    return app
