"""Turns a notebook into a page: algorithms in view, plumbing and solutions folded."""

import ast
import html
import re
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from fastcore.nbio import mk_cell, read_nb, write_nb
from nbdev.frontmatter import FrontmatterProc
from nbdev.process import NBProcessor
from nbdev.processors import hide_, strip_ansi

from tools.site.explorers import LiveExplorer
from tools.site.reference import link_names


def _markdown(text: str) -> Any:
    return mk_cell(text, "markdown")


def _folded(cells: list[Any], kind: str, summary: str) -> list[Any]:
    opening = f'<details class="{kind}"><summary>{summary}</summary>'
    return [_markdown(opening), *cells, _markdown("</details>")]


def _only_imports(cell: Any) -> bool:
    body = cell.cell_type == "code" and cell.parsed_()
    return bool(body) and all(isinstance(node, ast.Import | ast.ImportFrom) for node in body)


def _plumbing_summary(cell: Any) -> str:
    names = [f"<code>{node.name}</code>" for node in cell.parsed_() if hasattr(node, "name")]
    return "Supporting code" + (f": {', '.join(names)}" if names else "")


def _without_reference_text(code: str) -> str:
    """Arguments and examples have their own pages; here they would bury the algorithm."""
    return re.sub(r'\n\n *(Args|Example):\n.*?"""', '"""', code, flags=re.S)


def _shown(cell: Any, top: str, explorers: Mapping[str, LiveExplorer]) -> list[Any]:
    """The cells that stand for one cell on the site; `top` leads back to the front page."""
    if cell.cell_type == "markdown":
        cell.source = link_names(cell.source, top)
    if cell.cell_type != "code":
        return [cell]
    cell.metadata.clear()
    directives = cell.directives_
    if "default_exp" in directives:
        return []
    if "export" in directives or "exports" in directives:
        cell.source = _without_reference_text(cell.source)
        if "exports" in directives:
            return [_markdown("::: {.exported}"), cell, _markdown(":::")]
        return _folded([cell], "plumbing", _plumbing_summary(cell))
    if solution := re.search(r"^# (Solution.*)\n", cell.source, re.M):
        cell.source = cell.source.replace(solution[0], "")
        return _folded([cell], "solution", html.escape(solution[1]))
    if "new_picture(" in cell.source and len(re.findall(r"\bax(es\S*)?\.", cell.source)) > 1:
        cell.source = (
            "#| code-fold: true\n#| code-summary: Code for the picture\n" + cell.source
        )
    call = re.search(r"\bexplore_(\w+)\(\)", cell.source)
    if call and call[1] in explorers:
        live = _markdown(f"```{{=html}}\n{explorers[call[1]].html(top)}\n```")
        return [live] if "site_only" in directives else [cell, live]
    return [cell]


def write_page(
    source: Path, page: Path, site: Path, explorers: Mapping[str, LiveExplorer]
) -> None:
    """Write the notebook `source` as `page`, a path inside the folder `site`."""
    notebook = read_nb(source)
    NBProcessor(
        nb=notebook, procs=[FrontmatterProc, strip_ansi, hide_], rm_directives="quarto"
    ).process()
    top = "../" * (len(page.parts) - 1)
    cells = []
    for imports, run in groupby(notebook.cells, _only_imports):
        if imports:
            cells += _folded(list(run), "plumbing", "Imports")
        else:
            cells += [shown for cell in run for shown in _shown(cell, top, explorers)]
    notebook["cells"] = cells
    (site / page).parent.mkdir(parents=True, exist_ok=True)
    write_nb(notebook, site / page)
