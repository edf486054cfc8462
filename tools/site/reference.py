"""The reference pages, from the public names' signatures and docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import cnm_bn
from cnm_bn._modidx import d as nbdev_index
from tools.project import settings


def members(owner: Any) -> Iterator[tuple[str, Any]]:
    """The public methods and properties of a class, or functions of a module, that are ours."""
    if isinstance(owner, ModuleType):
        yield from ((name, getattr(owner, name)) for name in owner.__all__)
    elif inspect.isclass(owner):
        internal = settings()["site"]["internal_methods"].split()
        for name in (name for name in dir(owner) if not name.startswith("_")):
            member = inspect.getattr_static(owner, name)
            if isinstance(member, property | cached_property):
                function = member.fget if isinstance(member, property) else member.func
            else:
                member = function = getattr(owner, name)
            ours = inspect.isfunction(
                inspect.unwrap(getattr(function, "__func__", function))
            ) and function.__module__.startswith("cnm_bn")
            if ours and function.__doc__ and name not in internal:
                yield name, member


@cache
def pages() -> dict[str, list[str]]:
    """The names on each page, by its title. Every public name must be on one."""
    listed = {title: names.split() for title, names in settings()["reference"].items()}
    if strays := set(cnm_bn.__all__) ^ {name for names in listed.values() for name in names}:
        raise SystemExit(
            f"[reference] in settings.ini and cnm_bn.__all__ differ: {sorted(strays)}"
        )
    return listed


def page_path(title: str) -> str:
    return f"reference/{re.sub(r'[^a-z]+', '_', title.lower())}.qmd"


@cache
def _targets() -> dict[str, str]:
    targets = {}
    for title, names in pages().items():
        for name in names:
            dotted = [f"{name}.{member}" for member, _ in members(getattr(cnm_bn, name))]
            targets |= {entry: f"{page_path(title)}#{entry}" for entry in (name, *dotted)}
    return targets


def link_names(markdown: str, top: str) -> str:
    """Link each public name in backticks to its entry, except in headings, links and code."""

    def link(match: re.Match[str]) -> str:
        target = _targets().get(match["name"])
        return f"[{match[0]}]({top}{target})" if target else match[0]

    untouched = r"^```[\s\S]*?^```|^#.*|\[[^\]\n]*\]\("
    return re.sub(rf"{untouched}|`(?P<name>[\w.]+)(\(\))?`", link, markdown, flags=re.M)


def split_docstring(thing: Any) -> tuple[str, dict[str, str], str]:
    """A docstring's prose, its text for each argument, and its example."""
    text, _, example = (inspect.getdoc(thing) or "").partition("\nExample:\n")
    prose, _, rest = text.partition("\nArgs:\n")
    listed, _, more_prose = rest.partition("\n\n")
    arguments = re.findall(r"^    (\S.*?): (.*(?:\n {5,}.*)*)", listed, re.M)
    described = {name: " ".join(meaning.split()) for name, meaning in arguments}
    return f"{prose}\n\n{more_prose}".strip(), described, textwrap.dedent(example).strip()


def parameters(thing: Any) -> list[inspect.Parameter]:
    if not callable(thing) or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return []
    every = inspect.signature(thing).parameters.values()
    return [p.replace(annotation=p.empty) for p in every if p.name != "self"]


def _chapter_link(thing: Any) -> str:
    module = getattr(thing, "__module__", None)
    symbol = f"{module}.{getattr(thing, '__qualname__', '')}"
    if entry := nbdev_index["syms"].get(module, {}).get(symbol):
        folder, _, stem = entry[0].partition(".html")[0].rpartition("/")
        chapter = next((Path("nbs") / folder).glob(f"*[0-9]_{stem}.ipynb"))
        return f"[The chapter that builds it](../{folder}/{chapter.name})"
    return ""


def _entry(name: str, thing: Any, level: int) -> str:
    prose, arguments, example = split_docstring(thing)
    blocks = [f"{'#' * level} `{name}` {{#{name}}}"]
    if callable(thing):
        call = textwrap.fill(
            f"{name}{inspect.Signature(parameters(thing))}", 88, subsequent_indent="    "
        )
        blocks.append(f"::: {{.exported}}\n```python\n{call}\n```\n:::")
    described = "\n".join(f"- `{argument}`: {text}" for argument, text in arguments.items())
    blocks += [link_names(text.replace("$", r"\$"), "../") for text in (prose, described)]
    blocks += [
        example and f"```python\n{example}\n```",
        _chapter_link(thing) if level == 2 else "",
    ]
    return "\n\n".join(filter(None, blocks))


def write_reference(site: Path) -> None:
    (site / "reference").mkdir()
    for title, names in pages().items():
        blocks = [
            f'---\ntitle: "{title}"\n---',
            "The examples assume `from cnm_bn import *`, `import numpy as np` and "
            "`import pandas as pd`.",
        ]
        for name in names:
            thing = getattr(cnm_bn, name)
            blocks.append(_entry(name, thing, 2))
            blocks += [_entry(f"{name}.{own}", member, 3) for own, member in members(thing)]
        (site / page_path(title)).write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
