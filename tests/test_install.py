"""The package as a user gets it: in a new environment, outside the checkout."""

import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
from urllib.parse import urlsplit

import pytest

from tools.driving import comes_up
from tools.project import ROOT, notebooks

pytestmark = pytest.mark.install
UV = [sys.executable, "-m", "uv", "--quiet"]
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=CLEAN, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


class Environment:
    def __init__(self, folder, source):
        self.folder, self.source, self.python = folder, source, folder / "env/bin/python"
        run(*UV, "venv", "--python", sys.executable, "env", cwd=folder)

    def install(self, *arguments):
        run(*UV, "pip", "install", "--python", self.python, *arguments, cwd=self.folder)

    def run(self, *arguments):
        return run(self.python, *arguments, cwd=self.folder)


@pytest.fixture(scope="module", params=["wheel", "git"])
def user(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        run(*UV, "build", "--out-dir", folder, cwd=ROOT)
        source = next(folder.glob("*.whl")).as_uri()
    environment = Environment(folder, source)
    environment.install(f"cnm_bn @ {source}")
    return environment


def test_the_demo(user):
    assert "they agree" in user.run("-m", "cnm_bn", "demo")
    assert len(list(user.folder.glob("cnm_bn_demo/*.png"))) == 2


def test_every_readme_example(user):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    assert len(examples) >= 2
    user.run("-c", "\n".join(examples))


def test_types_are_shipped(user):
    assert list(user.folder.glob("env/lib/*/site-packages/cnm_bn/py.typed"))


def test_the_classroom_command(user):
    user.install(f"cnm_bn[classroom] @ {user.source}")
    command = [
        user.python,
        "-m",
        "cnm_bn",
        "classroom",
        "course",
        "--no-browser",
        "--allow-root",
    ]
    own = CLEAN | {"JUPYTER_RUNTIME_DIR": str(user.folder / "runtime")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=user.folder, env=own, **pipes) as server:
        try:
            lines = iter(server.stdout)
            address = next(m[1] for line in lines if (m := re.match(r"Open (\S+)", line)))
            assert comes_up(server, urlsplit(address).port)
            host, token = address.split("/?")
            assert (
                urllib.request.urlopen(f"{host}/api/contents?{token}", timeout=60).status == 200
            )
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(f"{host}/api/contents", timeout=60)
        finally:
            server.terminate()
    assert len(list(user.folder.glob("course/**/*.ipynb"))) == len(notebooks())


def test_the_oldest_dependencies_pass_the_tests(tmp_path):
    oldest = Environment(tmp_path, ROOT)
    oldest.install("--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml")
    (tmp_path / "kept.txt").write_text(
        run(*UV[:-1], "pip", "freeze", "--python", oldest.python, cwd=tmp_path)
    )
    oldest.install("-c", "kept.txt", "-e", f"{ROOT}[dev]")
    run(oldest.python, "-m", "pytest", "-q", "-n", "2", "-p", "no:cacheprovider", cwd=ROOT)
