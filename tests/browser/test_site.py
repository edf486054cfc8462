"""The built site in Chromium, served under a sub-path as GitHub Pages serves it."""

import hashlib
import json
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from cnm_bn.classroom.catalogue import EXPLORERS
from tools.project import ROOT, chapters, page_of

pytestmark = pytest.mark.browser
SITE = ROOT / "_docs"
PHONE = {"width": 375, "height": 700}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    assert (SITE / "index.html").exists(), "run `make site` first"
    served = tmp_path_factory.mktemp("served")
    (served / "course").symlink_to(SITE)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(QuietHandler, directory=served)
    ) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/course/"
        server.shutdown()


@cache
def parsed_pages():
    pages = sorted(SITE.rglob("*.html"))
    assert len(pages) > len(chapters())
    return {page: BeautifulSoup(page.read_text("utf-8"), "html.parser") for page in pages}


def url_of(page, address):
    return address + page.relative_to(SITE).as_posix()


def test_every_link_and_anchor_exists():
    ids = {p: {tag["id"] for tag in soup.select("[id]")} for p, soup in parsed_pages().items()}
    broken = []
    for page, soup in parsed_pages().items():
        for tag in soup.select("[href], [src]"):
            link = urlsplit(tag.get("href", tag.get("src")))
            if link.scheme:
                continue
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            lost = link.fragment and unquote(link.fragment) not in ids.get(target, ())
            if lost or not target.exists():
                broken.append(f"{page.relative_to(SITE)}: {link.geturl()}")
    assert not broken


def test_every_picture_has_alt_text():
    bare = [
        p.name
        for p, soup in parsed_pages().items()
        for img in soup("img")
        if not img.get("alt")
    ]
    assert not bare


def test_every_notebook_can_be_downloaded():
    for notebook in chapters():
        page = SITE / page_of(notebook)
        link = parsed_pages()[page].select_one("a[download]")["href"]
        assert (page.parent / link).read_bytes() == notebook.read_bytes()


def test_pages_are_typeset_quiet_self_contained_and_fit_a_phone(page, address):
    faults, formulas = [], 0

    def fault(text):
        faults.append(f"{page.url.removeprefix(address)}: {text}")

    page.on("console", lambda message: message.type == "error" and fault(message.text))
    page.on("pageerror", lambda error: fault(error.message))
    page.on("request", lambda r: r.url.startswith((address, "data:")) or fault(f"asks {r.url}"))
    page.set_viewport_size(PHONE)
    for path in parsed_pages():
        page.goto(url_of(path, address))
        formulas += page.locator(".math .katex").count()
        if untypeset := page.locator(".math:not(:has(.katex)), .katex-error").all_inner_texts():
            fault(f"not typeset: {untypeset}")
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            fault("scrolls sideways")
    assert not faults
    assert formulas > 100


def page_with(name):
    selector = f".explorer[data-name={name}]"
    return next(
        p for p, soup in parsed_pages().items() if p.stem != "index" and soup.select(selector)
    )


@pytest.mark.parametrize("name", [name for name in EXPLORERS if name != "learning"])
def test_each_slider_changes_the_picture(page, address, name):
    page.goto(url_of(page_with(name), address))
    figure = page.locator(f".explorer[data-name={name}]").first
    figure.scroll_into_view_if_needed()
    picture, sliders = figure.locator("img"), figure.locator("input[type=range]")
    expect(sliders.first).to_be_visible()

    def pixels():
        picture.evaluate("image => image.decode()")
        return hashlib.sha256(picture.screenshot()).hexdigest()

    explorer = EXPLORERS[name]()
    settings = {control.name: control.value for control in explorer.site_controls}
    for slider, control in zip(sliders.all(), explorer.site_controls, strict=True):
        slider.press("Home")
        first = pixels()
        slider.press("End")
        assert pixels() != first, control.name
        settings[control.name] = control.values[-1]
        expect(picture).to_have_attribute("alt", explorer.frame(**settings).caption)


def test_frames_load_only_when_scrolled_to(page, address):
    frames = []
    page.on("request", lambda request: ".webp" in request.url and frames.append(request.url))
    page.goto(url_of(page_with("pruning"), address))
    assert len(frames) <= 1
    figure = page.locator(".explorer").first
    figure.scroll_into_view_if_needed()
    expect(figure.locator("input").first).to_be_visible()
    page.wait_for_load_state("networkidle")
    page.wait_for_timeout(300)
    assert len(set(frames)) == len(json.loads(figure.get_attribute("data-plan"))["captions"])


def test_a_still_picture_stands_in_without_scripts(browser, address):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(address)
        expect(page.locator(".explorer img")).to_be_visible()
        expect(page.locator(".explorer input")).to_have_count(0)


def test_search_finds_the_reference(page, address):
    page.goto(address)
    page.locator("#quarto-search input").fill("equivalence_distance")
    expect(page.locator(".aa-Panel a[href*='reference/']").first).to_be_visible(timeout=30_000)
