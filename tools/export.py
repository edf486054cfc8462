"""Export cnm_bn/ and README.md from the notebooks; with --check, only compare."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.project import NOTEBOOKS, ROOT
from tools.readme import PICTURES, readme_files


def _read(root: Path, pattern: str) -> dict[Path, bytes]:
    return {path.relative_to(root): path.read_bytes() for path in root.glob(pattern)}


def exported_files() -> dict[Path, bytes]:
    """Export into an empty folder, so that a module whose notebook is gone is noticed."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        shutil.copy(ROOT / "pyproject.toml", scratch)
        shutil.copytree(NOTEBOOKS, scratch / "nbs")
        subprocess.run(
            [Path(sys.executable).with_name("nbdev-export")], cwd=scratch, check=True
        )
        return _read(scratch, "cnm_bn/**/*.py") | readme_files(NOTEBOOKS / "index.ipynb")


def main(check: bool) -> None:
    wanted, present = exported_files(), {}
    for pattern in ("cnm_bn/**/*.py", "README.md", f"{PICTURES}/*"):
        present |= _read(ROOT, pattern)
    stale = sorted(path for path in wanted | present if wanted.get(path) != present.get(path))
    if check and stale:
        names = ", ".join(map(str, stale))
        sys.exit(f"These differ from what the notebooks export: {names}. Run `make export`.")
    for path in stale:
        if path in wanted:
            (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
            (ROOT / path).write_bytes(wanted[path])
        else:
            (ROOT / path).unlink()


if __name__ == "__main__":
    main(check="--check" in sys.argv)
