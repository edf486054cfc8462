"""Starts a classroom and works its explorers in Chromium, for the tests and the benchmark."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from cnm_bn.classroom.launch import free_port

PATIENCE = 120_000  # milliseconds; a busy machine starts kernels slowly
PROJECTOR_SIZE = {"width": 1366, "height": 768}
_OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@contextmanager
def chromium() -> Iterator[Browser]:
    """The `chromium` on PATH, or else Playwright's own. It can reach only this computer."""
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path, args=[_OFFLINE])


def _own_jupyter(home: Path) -> dict[str, str]:
    """An environment that keeps the developer's Jupyter settings and workspaces out of it."""
    settings = home / "lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    config = {"LabApp": {"expose_app_in_browser": True}}
    (home / "jupyter_lab_config.json").write_text(json.dumps(config))
    return os.environ | {
        "JUPYTER_CONFIG_DIR": str(home),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "IPYTHONDIR": str(home / "ipython"),
    }


def comes_up(server: subprocess.Popen, port: int) -> bool:
    """Wait until a server listens. Jupyter says that it is running a moment before it does."""
    deadline = time.monotonic() + PATIENCE / 1000
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return True
        time.sleep(0.2)
    return False


@contextmanager
def classroom(scratch: Path, projector: bool = False) -> Iterator[str]:
    """Serve a classroom from `scratch / "course"`, and give the address that it prints."""
    port, log = free_port(0), scratch / "server.log"
    call = (
        "from cnm_bn.classroom.launch import open_classroom; "
        f"open_classroom({str(scratch / 'course')!r}, {projector=}, {port=}, "
        "browser=False, allow_root=True)"
    )
    environment = _own_jupyter(scratch / "jupyter")
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-c", call], env=environment, stdout=output, stderr=output
        )
    try:
        if not comes_up(server, port):
            raise RuntimeError(f"The classroom did not start:\n{log.read_text()}")
        yield re.findall(r"Open (http\S+)", log.read_text())[0]
    finally:
        server.terminate()
        server.wait(60)


def run_in_lab(page: Page, address: str, scratch: Path, *cells: str) -> None:
    """Open a new notebook of these cells in JupyterLab, and run the first."""
    name = f"trial{len(list((scratch / 'course').glob('trial*')))}.ipynb"
    kernel = {"name": "python3", "display_name": "Python 3"}
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(cell) for cell in cells],
        metadata={"kernelspec": kernel},
    )
    nbformat.write(notebook, scratch / "course" / name)
    open_in_lab(page, address, name)
    lab_command(page, "notebook:run-cell-and-select-next")


def open_in_lab(page: Page, address: str, path: str) -> None:
    """Open one notebook of the course, and wait for its kernel."""
    page.goto(urlsplit(address)._replace(path=f"/lab/tree/{path}").geturl() + "&reset")
    page.wait_for_function(
        """() => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel
                 ?.status === 'idle'""",
        timeout=PATIENCE,
    )
    page.evaluate("window.jupyterapp.shell.collapseLeft()")


def lab_command(page: Page, command: str) -> None:
    """Run one of JupyterLab's commands, and wait until it is done."""
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", command)


def stop_kernel(page: Page) -> None:
    """Shut down the kernel of the notebook that is open."""
    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")


class Shown:
    """The explorer that is visible on a page."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.box = page.locator(".cnm-explorer:visible")
        self.picture = self.box.locator(".cnm-picture")
        self.caption = self.box.locator(".cnm-caption .widget-html-content")
        self.message = self.box.locator(".cnm-message .widget-html-content")
        expect(self.picture).to_be_visible(timeout=PATIENCE)

    def slider(self, label: str) -> Locator:
        """The slider with this label."""
        return self.box.locator(".widget-slider", has=self.page.get_by_text(label, exact=True))

    def handle(self, label: str) -> Locator:
        """The part of that slider which takes keys and is dragged."""
        return self.slider(label).locator(".noUi-handle")

    def menu(self, label: str) -> Locator:
        """The drop-down list with this label."""
        return self.box.get_by_label(label, exact=True)

    def upload(self, path: Path) -> None:
        """Send a file through the upload button."""
        with self.page.expect_file_chooser() as chooser:
            self.box.get_by_text("Upload a table").click()
        chooser.value.set_files(path)

    def milliseconds(self, label: str, key: str, patience: int = 30_000) -> float:
        """The time from a key press on a slider until the new picture has been decoded."""
        self.picture.evaluate(
            """(picture, patience) => { window.lag = new Promise(done => {
                let pressed;
                addEventListener('keydown', e => { pressed = e.timeStamp },
                                 {once: true, capture: true});
                picture.addEventListener('load', () => picture.decode().then(
                    () => done(performance.now() - pressed)), {once: true});
                setTimeout(() => done(null), patience);
            })}""",
            patience,
        )
        self.handle(label).press(key)
        if (lag := self.page.evaluate("window.lag")) is None:
            raise TimeoutError("The picture did not change.")
        return lag
