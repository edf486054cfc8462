"""Builds the site into _docs/."""

import re
import shutil
import subprocess
from pathlib import Path

import yaml
from joblib import Parallel, delayed

from cnm_bn.classroom.catalogue import EXPLORERS
from tools.project import NOTEBOOKS, ROOT, chapters, page_of, settings
from tools.site import reference
from tools.site.chapters import write_page
from tools.site.explorers import write_frames
from tools.site.programs import copy_katex, quarto_command

STAGE, SITE = ROOT / "_proc", ROOT / "_docs"


def sidebar() -> list[object]:
    """settings.ini's sections in order; a notebook goes under the first pattern that fits it."""
    left = [path.relative_to(NOTEBOOKS) for path in chapters() if path.stem != "index"]
    contents: list[object] = [{"text": "Start here", "href": "index.ipynb"}]
    for title, patterns in settings()["sidebar"].items():
        pages = []
        for pattern in patterns.split():
            if pattern == "reference":
                pages += map(reference.page_path, reference.pages())
            pages += [path.as_posix() for path in left if path.match(f"{pattern}.ipynb")]
            left = [path for path in left if path.as_posix() not in pages]
        contents.append({"section": title, "contents": pages})
    if left:
        raise SystemExit(
            f"[sidebar] in settings.ini has no place for {', '.join(map(str, left))}."
        )
    return contents


def stage() -> None:
    """Lay out the Quarto project."""
    shutil.rmtree(STAGE, ignore_errors=True)
    STAGE.mkdir()
    copy_katex(STAGE / "katex")
    for file in (ROOT / "_quarto.yml", *Path(__file__).parent.glob("*.[cj]s*")):
        shutil.copy(file, STAGE)
    navigation = {"website": {"sidebar": {"contents": sidebar()}}}
    (STAGE / "sidebar.yml").write_text(yaml.safe_dump(navigation), encoding="utf-8")
    reference.write_reference(STAGE)
    live = Parallel(n_jobs=-1)(delayed(write_frames)(name, STAGE) for name in EXPLORERS)
    explorers = {explorer.name: explorer for explorer in live}
    for path in chapters():
        write_page(path, path.relative_to(NOTEBOOKS), STAGE, explorers)


def publish() -> None:
    """Move the rendered pages into place, with the notebooks to download."""
    shutil.rmtree(SITE, ignore_errors=True)
    shutil.move(STAGE / "_site", SITE)
    for notebook in chapters():
        page = page_of(notebook)
        text = (SITE / page).read_text(encoding="utf-8")
        # Quarto adds require.js and jQuery from a CDN to pages with tables; they break KaTeX.
        text = re.sub(r'<script src="https://[^>]*></script>', "", text)
        text = re.sub(r"<script[^>]*>define\('jquery'.*?</script>", "", text)
        copy = (
            "../" * (len(page.parts) - 1)
            + f"notebooks/{notebook.relative_to(NOTEBOOKS).as_posix()}"
        )
        link = f'<p class="download"><a href="{copy}" download>Download this notebook</a></p>'
        (SITE / page).write_text(text.replace("</main>", f"{link}</main>"), encoding="utf-8")
    shutil.copytree(NOTEBOOKS, SITE / "notebooks", ignore=shutil.ignore_patterns(".*"))


if __name__ == "__main__":
    quarto = quarto_command()
    stage()
    subprocess.run([*quarto, "render", "--no-execute"], cwd=STAGE, check=True)
    publish()
    print(
        f"The site is in {SITE.name}/. To read it: python -m http.server -b 127.0.0.1 -d _docs"
    )
