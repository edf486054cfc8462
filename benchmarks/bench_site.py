"""The site's explorers: from a slider's move to its picture on the screen. Needs `make site`."""

import statistics

import pandas as pd

from tools.driving import chromium
from tools.project import ROOT

SITE = ROOT / "_docs"
STEP_THROUGH = """async figure => {
  const slider = figure.querySelector("input"), picture = figure.querySelector("img"), times = [];
  for (let value = 0; value <= slider.max; value++) {
    const start = performance.now();
    slider.value = value;
    slider.dispatchEvent(new Event("input"));
    await picture.decode();
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times;
}"""


def run() -> dict[str, pd.DataFrame]:
    if not SITE.exists():
        print("Skipping the site's explorers: run `make site` first.")
        return {}
    rows = []
    with chromium() as browser:
        page = browser.new_page()
        for frames in sorted((SITE / "explorers").iterdir()):
            page.goto((SITE / "classroom" / f"{frames.name}.html").as_uri())
            figure = page.locator(".explorer").first
            figure.scroll_into_view_if_needed()
            page.wait_for_timeout(500)
            times = figure.evaluate(STEP_THROUGH)
            megabytes = sum(file.stat().st_size for file in frames.iterdir()) / 1e6
            rows.append((frames.name, statistics.median(times), max(times), megabytes))
    return {
        "Sliders on the site": pd.DataFrame(
            rows, columns=["explorer", "median ms", "worst ms", "MB"]
        )
    }
