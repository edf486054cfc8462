"""From a key press to the new picture, in a real JupyterLab driven by Chromium.

Each slider is put on its first stop and stepped to its last, so no picture is asked for twice in
a row of presses. The time runs from the key's event until the browser has decoded the picture.
"""

import statistics
import tempfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
from playwright.sync_api import Page, expect

from tools.driving import PROJECTOR_SIZE, Shown, chromium, classroom, run_in_lab, stop_kernel
from tools.public_data import public_data_folder

# The explorer's call, the setting that moves, and the target in milliseconds.
BUNDLED = [
    ("explore_pruning()", "threshold", 100),
    ("explore_pruning('tic-tac-toe')", "threshold", 100),
    ("explore_pruning()", "noise", 200),
    ("explore_training()", "step", 100),
    ("explore_training('weather')", "step", 100),
    ("explore_explosion()", "variables", 100),
    ("explore_search()", "move", 100),
    ("explore_search('20 nodes')", "move", 100),
    ("explore_perturbation()", "p_change", 200),
    ("explore_perturbation()", "n_cases", 200),
    ("explore_perturbation('20 nodes')", "p_change", 200),
    ("explore_learning()", "share", 200),
]
PUBLIC = [
    ("explore_pruning(table('mushroom'))", "threshold", 100),
    ("explore_pruning(table('adult'))", "threshold", 100),
    ("explore_learning(table('car'))", "share", 200),
    ("explore_learning(table('house-votes'))", "share", 200),
]

CELL = """from cnm_bn import *
table = lambda name: read_table({tables!r} + f'/{{name}}.csv')
explorer = {call}
slider = explorer.position.controls[{setting!r}]
print(slider.label, len(slider.values), sep='|')
explorer.set({setting}=slider.values[0])"""


def sweep(page: Page, shown: Shown) -> list[float]:
    """The time of each step of the slider, up and then back, without the turn's repeated stop."""
    label, stops = page.locator(".jp-OutputArea-output pre").first.inner_text().split("|")
    times, kernel = [], page.locator(".jp-Notebook-ExecutionIndicator")
    for key in ("ArrowRight", "ArrowLeft"):
        for press in range(min(int(stops) - 1, 20)):
            with suppress(TimeoutError):
                lag = shown.milliseconds(label, key, patience=4000)
                if press or key == "ArrowRight":
                    times.append(lag)
            # With the kernel idle, no new picture means that the stop shows the same one.
            expect(kernel).to_have_attribute("data-status", "idle", timeout=1000)
    return times


def run() -> dict[str, pd.DataFrame]:
    tables = public_data_folder() / "tables"
    rows = []
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        classroom(Path(folder)) as address,
    ):
        for call, setting, target in BUNDLED + PUBLIC * tables.is_dir():
            page = browser.new_page(viewport=PROJECTOR_SIZE)
            cell = CELL.format(tables=str(tables), call=call, setting=setting)
            run_in_lab(page, address, Path(folder), cell)
            times = sweep(page, Shown(page))
            stop_kernel(page)
            page.close()
            row = {"explorer": call, "slider": setting, "presses": len(times)}
            row |= {"median ms": statistics.median(times), "slowest ms": max(times)}
            rows.append(row | {"target ms": target})
    return {"Key press to new picture in JupyterLab": pd.DataFrame(rows)}
