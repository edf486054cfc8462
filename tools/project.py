"""The checkout's folders, settings and notebooks."""

from configparser import ConfigParser
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = ROOT / "nbs"


def settings() -> ConfigParser:
    parser = ConfigParser(interpolation=None, delimiters="=")
    parser.optionxform = str  # the sidebar's keys are titles, so case matters
    parser.read(ROOT / "settings.ini", encoding="utf-8")
    return parser


def notebooks() -> list[Path]:
    found = NOTEBOOKS.rglob("*.ipynb")
    return sorted(path for path in found if ".ipynb_checkpoints" not in path.parts)
