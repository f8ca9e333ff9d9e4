"""Prints the API's schema, from which `make lint` makes the types that the page is checked by."""

import json

from tests.compatibility.interface import api_schema

if __name__ == "__main__":
    print(json.dumps(api_schema()))
