"""README.md and its pictures, from the front page's cells and stored outputs."""

import base64
import re
from pathlib import Path

import nbformat

SITE_ONLY = "<!-- site only -->"
PICTURES = Path(".github/readme")


def _from_top_level(markdown: str) -> str:
    """Rebase relative links, which the notebook gives from nbs/."""
    return re.sub(r"\]\((?!https?:|#)", "](nbs/", markdown)


def readme_files(front_page: Path) -> dict[Path, bytes]:
    """Each file's content, by its path from the top of the checkout."""
    blocks, files = ["<!-- Made from nbs/index.ipynb by `make export`. -->"], {}
    for cell in nbformat.read(front_page, as_version=4).cells:
        if SITE_ONLY in cell.source or re.search(r"^#\| (hide|site_only)$", cell.source, re.M):
            continue
        if cell.cell_type == "markdown":
            blocks.append(_from_top_level(cell.source))
            continue
        code = re.sub(r"^#\|.*\n", "", cell.source, flags=re.M)
        blocks.append(f"```python\n{code}\n```")
        for output in cell.outputs:
            data = output.get("data", {})
            if "image/png" in data:
                path = PICTURES / f"{len(files) + 1}.png"
                files[path] = base64.b64decode(data["image/png"])
                alt = re.search(r'fig-alt: "(.*)"', cell.source)[1]
                blocks.append(f"![{alt}]({path.as_posix()})")
            else:
                blocks.append(
                    f"```text\n{output.get('text', data.get('text/plain')).rstrip()}\n```"
                )
    return files | {Path("README.md"): ("\n\n".join(blocks) + "\n").encode()}
