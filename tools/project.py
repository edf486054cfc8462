"""The checkout's folders, settings and notebooks."""

import re
from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = ROOT / "nbs"


def settings() -> ConfigParser:
    parser = ConfigParser(interpolation=None, delimiters="=")
    parser.optionxform = str  # the sidebar's keys are titles, so case matters
    parser.read(ROOT / "settings.ini", encoding="utf-8")
    return parser


def page_of(notebook: Path) -> Path:
    """A notebook's page within the site. nbdev drops the number, so renumbering breaks no link."""
    place = notebook.relative_to(NOTEBOOKS)
    return place.with_name(re.sub(r"^\d+_", "", place.stem) + ".html")


def notebooks() -> list[Path]:
    found = NOTEBOOKS.rglob("*.ipynb")
    return sorted(path for path in found if ".ipynb_checkpoints" not in path.parts)


def chapters() -> list[Path]:
    """Every notebook but the projector's, which is a program for Voilà and has nothing to read."""
    return [path for path in notebooks() if page_of(path).stem != "projector"]
