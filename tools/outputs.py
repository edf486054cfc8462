"""Run notebooks (all of them, if none is named) and store the outputs that the site shows."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tools.project import notebooks

WIDGET = "application/vnd.jupyter.widget-view+json"


def _is_passing(output: nbformat.NotebookNode) -> bool:
    """Widgets and progress bars mean nothing once their kernel is gone."""
    return WIDGET in output.get("data", {}) or "\r" in output.get("text", "")


def store_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    cells = notebook.cells
    notebook.cells = [cell for cell in cells if "#| eval: false" not in cell.source]
    NotebookClient(
        notebook,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.cells = cells
    # Counters, versions and widget ids change from run to run and would only clutter diffs.
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            hidden = cell.source.startswith("#| hide")
            cell.outputs = [o for o in cell.outputs if not (hidden or _is_passing(o))]
            for counted in (cell, *(o for o in cell.outputs if "execution_count" in o)):
                counted.execution_count = None
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for notebook_path in [Path(name) for name in sys.argv[1:]] or notebooks():
        print(notebook_path)
        store_outputs(notebook_path)
