"""The package as a whole: its public names, their documentation, and the direction of imports."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import cnm_bn
from cnm_bn.__main__ import main
from tools.site import reference

PACKAGE = Path(cnm_bn.__file__).parent
MAY_IMPORT = {
    "data": {"data"},
    "cnm": {"data", "cnm"},
    "bn": {"data", "bn"},
    "plots": {"data", "cnm", "bn", "plots"},
    "classroom": {"data", "cnm", "bn", "plots", "classroom", "datasets"},
}


def imported_modules(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    for path in (PACKAGE / layer).rglob("*.py"):
        modules = [module.split(".") for module in imported_modules(path)]
        assert {m[1] for m in modules if m[0] == "cnm_bn"} <= MAY_IMPORT[layer], path.name
        assert not {m[0] for m in modules} & {"nbdev", "fastcore"}, path.name


def test_the_three_lists_of_public_names_agree():
    lazy = {
        f"cnm_bn.{m}.{name}" for m, names in cnm_bn._NAMES_BY_MODULE.items() for name in names
    }
    typed = {name for name in imported_modules(PACKAGE / "__init__.py") if "cnm_bn" in name}
    assert typed == lazy | {"cnm_bn.datasets"}
    assert (
        {name.rpartition(".")[2] for name in typed} == set(cnm_bn.__all__) <= set(dir(cnm_bn))
    )


@pytest.mark.parametrize(
    "name", [name for names in reference.pages().values() for name in names]
)
def test_the_reference_has_every_argument_and_an_example(name):
    thing = getattr(cnm_bn, name)
    entries = [(own, member) for own, member in reference.members(thing) if callable(member)]
    for own, entry in entries if name == "datasets" else [(name, thing), *entries]:
        prose, described, example = reference.split_docstring(entry)
        documented = {word.strip("*,") for names in described for word in names.split()}
        assert {p.name for p in reference.parameters(entry)} <= documented, own
        assert prose and ">>>" in example, own


def test_networks_need_no_heavy_library():
    program = (
        "import sys; from cnm_bn import datasets, learn;"
        "learn(datasets.asia().sample(200, seed=0)).posteriors(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "numpy" in loaded
    assert not {"matplotlib", "ipywidgets", "sklearn"} & set(loaded)


def test_the_demo_prints_both_methods_and_writes_both_pictures(tmp_path, capsys):
    main(["demo", str(tmp_path / "new")])
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("they agree", "sex = male", "cross entropy"))
    pictures = [path.read_bytes()[:4] for path in (tmp_path / "new").iterdir()]
    assert pictures == [b"\x89PNG"] * 2


def test_a_folder_that_cannot_be_made_gives_one_line(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match="cnm_bn: .*file"):
        main(["demo", str(tmp_path / "file")])
