"""Makes the pages of docs/reference from the code. `make reference` writes them."""

from pathlib import Path

from docs.generate import commands, routes, settings

FOLDER = Path(__file__).resolve().parents[1] / "reference"
NOTICE = "<!-- `make reference` writes this page from the code. Change the code, not the page. -->"
PAGES = {"commands.md": commands, "settings.md": settings, "routes.md": routes}


def page(name: str) -> str:
    return "\n\n".join([NOTICE, *filter(None, PAGES[name].paragraphs())]) + "\n"
