"""Prints the API's schema, from which `make lint` makes the types that the page is checked by."""

import json
import tempfile

from viewcone.coordinator.api.app import create_app
from viewcone.coordinator.service import Service
from viewcone.shared.settings import Settings

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        service = Service(Settings(store=folder, broker=None), create=True)
        print(json.dumps(create_app(service).openapi()))
