"""Finds or installs the two things that the site needs from outside Python's dependencies."""

import shutil
import subprocess
import sys
from pathlib import Path

from tools.project import ROOT, settings

INSTALLED = ROOT / ".tools"


def quarto_command() -> list[str]:
    """Quarto from the PATH, else from conda-forge, else through its makers' Python package."""
    if shutil.which("quarto"):
        return ["quarto"]
    version = settings()["site"]["quarto"]
    if shutil.which("micromamba"):
        prefix = INSTALLED / f"quarto-{version}"
        if not (prefix / "bin" / "quarto").exists():
            create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge"]
            subprocess.run([*create, f"quarto={version}"], check=True)
        return ["micromamba", "run", "-p", str(prefix), "quarto"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", f"quarto-cli=={version}.*"]
    if subprocess.run(pip).returncode:
        sys.exit("The site needs Quarto, and installing it failed. Put `quarto` on the PATH.")
    return [str(Path(sys.executable).with_name("quarto"))]


def copy_katex(destination: Path) -> None:
    """KaTeX's script, styles and fonts, so that the site typesets mathematics by itself."""
    version = settings()["site"]["katex"]
    prefix = INSTALLED / f"katex-{version}"
    built = prefix / "node_modules" / "katex" / "dist"
    if not built.exists():
        if not shutil.which("npm"):
            sys.exit("The site needs `npm` (part of Node.js) once, to fetch KaTeX. Install it.")
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix]
        subprocess.run([*install, f"katex@{version}"], check=True)
    shutil.copytree(built / "fonts", destination / "fonts")
    for file in (built / "katex.min.js", built / "katex.min.css", built.parent / "LICENSE"):
        shutil.copy(file, destination)
