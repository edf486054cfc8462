"""Live sliders with no kernel: every frame of an explorer, computed now and swapped by script."""

import html
import itertools
import json
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from cnm_bn.classroom.catalogue import EXPLORERS
from tools.project import settings


@dataclass(frozen=True)
class LiveExplorer:
    """Frames are numbered like digits, with the last control changing fastest."""

    name: str
    controls: list[dict[str, Any]]
    captions: list[str]
    opening: int
    size: tuple[int, int]

    def html(self, top: str) -> str:
        """The opening frame as a still picture, with what explorer.js needs to bring it alive."""
        folder = f"{top}explorers/{self.name}/"
        plan = {"folder": folder, "controls": self.controls, "captions": self.captions}
        caption = html.escape(self.captions[self.opening])
        return (
            f'<figure class="explorer" data-name="{self.name}" '
            f'data-plan="{html.escape(json.dumps(plan))}">'
            f'<img src="{folder}{self.opening}.webp" alt="{caption}" loading="lazy" '
            f'width="{self.size[0]}" height="{self.size[1]}">'
            f'<figcaption aria-live="polite">{caption}</figcaption></figure>'
        )


def _save_small(png: bytes, path: Path) -> tuple[int, int]:
    picture = Image.open(BytesIO(png)).convert("RGB")
    few_colours = picture.quantize(256, Image.Quantize.MAXCOVERAGE)
    few_colours.save(path, lossless=True, quality=50)
    return picture.size


def write_frames(name: str, site: Path) -> LiveExplorer:
    explorer, folder = EXPLORERS[name](), site / "explorers" / name
    folder.mkdir(parents=True)
    controls = explorer.site_controls
    combinations = list(itertools.product(*(control.values for control in controls)))
    captions = []
    for number, values in enumerate(combinations):
        frame = explorer.frame(**{control.name: v for control, v in zip(controls, values)})
        size = _save_small(frame.png, folder / f"{number}.webp")
        captions.append(frame.caption)
    weight = sum(file.stat().st_size for file in folder.iterdir())
    if weight > settings().getint("site", "explorer_bytes"):
        raise SystemExit(
            f"The {name} explorer's frames take {weight:,} bytes; offer fewer values."
        )
    plans = [
        {"label": c.label, "texts": list(c.texts), "opening": list(c.values).index(c.value)}
        for c in controls
    ]
    opening = combinations.index(tuple(control.value for control in controls))
    return LiveExplorer(name, plans, captions, opening, size)
