"""Real sliders in JupyterLab and Voilà, checked against the library's own numbers."""

import base64
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import cnm_bn as cb
from cnm_bn import datasets
from cnm_bn.bn.experiment import REPORTED
from cnm_bn.classroom.launch import course_folder
from cnm_bn.classroom.noise import spoil_labels
from cnm_bn.classroom.tables import hold_out
from cnm_bn.cnm.explosion import original_neurons
from tools.driving import Shown, classroom, lab_command, open_in_lab, run_in_lab, stop_kernel

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def lab_server(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("lab")
    with classroom(scratch) as address:
        yield address, scratch


@pytest.fixture(scope="module")
def projector_server(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("projector")
    with classroom(scratch, projector=True) as address:
        yield address, scratch


@pytest.fixture
def lab(page, lab_server):
    """Runs the first of some cells in a new notebook, and gives the explorer that appears."""

    def run(first, *others):
        run_in_lab(page, *lab_server, f"from cnm_bn import *\n{first}", *others)
        return Shown(page)

    yield run
    stop_kernel(page)


@pytest.fixture(params=["lab", "projector"])
def show(request, page):
    """Opens explorers by name: in a notebook's cell, and then in a tab on the projector."""
    if request.param == "lab":
        run = request.getfixturevalue("lab")
        return lambda name: run(f"explore_{name}()")
    page.goto(request.getfixturevalue("projector_server")[0])
    return lambda name: open_tab(page, name)


def open_tab(page, name):
    page.locator(".lm-TabBar-tab", has_text=name.capitalize()).click(timeout=120_000)
    expect(page.locator(".cnm-explorer:visible b")).to_contain_text(name, ignore_case=True)
    return Shown(page)


def picture_bytes(shown):
    encoded = shown.picture.evaluate(
        """async picture => {
            const bytes = new Uint8Array(await (await fetch(picture.src)).arrayBuffer());
            return btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(''));
        }"""
    )
    return base64.b64decode(encoded)


def pruning_numbers(table, target, threshold, noise=0):
    training, test = hold_out(table, target)
    y = spoil_labels(training[target], noise)
    model = cb.CNMClassifier(3, threshold).fit(training.drop(columns=target), y)
    accuracy = model.score(test, test[target])
    return re.compile(
        rf"Threshold {threshold} keeps {len(model.rules())} of .* is {accuracy:.1%}"
    )


def test_pruning_follows_keys_and_uploads_and_survives_a_bad_file(show, tmp_path):
    shown = show("pruning")
    shown.milliseconds("Threshold", "ArrowRight")
    expect(shown.caption).to_have_text(pruning_numbers(datasets.monks(1), "class", 20, 0.2))
    assert picture_bytes(shown) == cb.explore_pruning(threshold=20).view.png

    # Above the 10 MB that a Jupyter server accepts in one message by default.
    days = datasets.weather().sample(2000, replace=True, random_state=0).assign(pad="x" * 6000)
    days.to_csv(tmp_path / "days.csv", index=False)
    shown.upload(tmp_path / "days.csv")
    shown.menu("Target").select_option("play")
    expect(shown.caption).to_have_text(pruning_numbers(days, "play", 70))

    good = picture_bytes(shown)
    (tmp_path / "<i>bad.csv").write_text("a,b\n1,2\n1,2,3,4\n")
    shown.upload(tmp_path / "<i>bad.csv")
    expect(shown.message).to_contain_text(re.compile("<i>bad.csv.*line 3", re.IGNORECASE))
    assert picture_bytes(shown) == good
    shown.milliseconds("Threshold", "ArrowLeft")
    expect(shown.message).to_be_empty()


def test_perturbation_follows_a_preset_a_slider_and_a_new_seed(show):
    shown = show("perturbation")
    shown.box.get_by_text("Reported: 5 nodes").click()
    expect(shown.slider("Cases")).to_contain_text("5,000")
    shown.milliseconds("Cases", "ArrowLeft")
    shown.box.get_by_text("New seed").click()
    settings = REPORTED["5 nodes"].settings | {"n_cases": 4000, "seed": 1}
    for row in (
        cb.run_experiment(**settings, search="greedy", score="bdeu", ess=1)
        .summary()
        .itertuples()
    ):
        numbers = f"{row.structural_difference} and cross-entropy {row.cross_entropy:.4f}"
        expect(shown.caption).to_contain_text(numbers)


def test_training_plays_from_the_first_case_to_the_penalty(show):
    shown = show("training")
    shown.box.locator(".widget-play button").first.click()
    expect(shown.caption).to_contain_text(re.compile("Case [1-4] of 4"))
    expect(shown.caption).to_contain_text("The penalty. 22 of the 22 neurons")
    shown.menu("Data").select_option("weather")
    expect(shown.caption).to_contain_text("backpropagation has built 30")
    shown.milliseconds("Step", "ArrowLeft")
    expect(shown.caption).to_contain_text("Case 14 of 14")


def test_the_other_explorers_on_the_projector(page, projector_server):
    page.goto(projector_server[0])
    shown = open_tab(page, "explosion")
    shown.milliseconds("Variables", "ArrowRight")
    expect(shown.caption).to_contain_text(f"builds {original_neurons(21, 4, 5):,} neurons")

    shown = open_tab(page, "evidence")
    shown.menu("dysp").select_option("yes")
    expect(shown.caption).to_contain_text("lung = yes from 5.5% to 62.1%")

    shown = open_tab(page, "search")
    shown.milliseconds("Move", "ArrowLeft")
    tabu = cb.explore_search().experiments["tabu"]
    expect(shown.caption).to_contain_text(f"tabu has score {tabu.trace['score'].iloc[-2]:,.1f}")

    shown = open_tab(page, "learning")
    shown.menu("Data").select_option("titanic")
    arcs = cb.learn(hold_out(datasets.titanic(), "survived")[0]).arcs
    expect(shown.caption).to_contain_text(f"From 1,541 rows the network has {len(arcs)} arcs")
    expect(page.get_by_text("import")).to_have_count(0)


def test_a_fast_drag_skips_stops_and_ends_on_the_last(page, lab):
    slow = (
        "import time\nexplorer, drawn = explore_explosion(variables=2), []\n"
        "picture = explorer.widget.children[3]\n"
        "picture.observe(lambda _: (drawn.append(1), time.sleep(0.5)), 'value')\nexplorer"
    )
    shown = lab(slow, "print('drew', len(drawn), 'for', explorer.model['original'])")
    shown.handle("Variables").hover()
    page.mouse.down()
    grip = shown.handle("Variables").bounding_box()
    page.mouse.move(grip["x"] + 150, grip["y"], steps=50)
    page.mouse.up()
    expect(shown.caption).to_contain_text("With 40 variables")
    page.locator(".jp-Cell .jp-InputPrompt").nth(1).click()
    lab_command(page, "notebook:run-cell")
    report = page.locator(".jp-OutputArea-output", has_text="drew").inner_text().split()
    assert int(report[1]) < 38 / 2 and int(report[3]) == original_neurons(40, 4, 5)
    expect(shown.slider("Variables")).to_contain_text("40")


def test_a_nodes_name_is_neither_markup_nor_mathematics(lab):
    name = "$a_1$ <b>x</b>"
    net = f"BayesNet({{{name!r}: ['<i>', 'y']}}, [], {{{name!r}: [0.5, 0.5]}})"
    shown = lab(f"explore_evidence({net})")
    shown.box.locator("select").nth(1).select_option("<i>")
    expect(shown.caption).to_contain_text(f"Given {name} = <i>")
    expect(shown.box.locator("label:visible").nth(1)).to_have_text(name)


@pytest.mark.parametrize(
    "lesson", sorted(course_folder().glob("classroom/*_lesson_*")), ids=lambda p: p.stem
)
def test_a_copied_lesson_runs_with_its_solutions_folded(page, lab_server, lesson):
    open_in_lab(page, lab_server[0], f"classroom/{lesson.name}")
    lab_command(page, "notebook:run-all-cells")
    cells = page.evaluate("window.jupyterapp.shell.currentWidget.model.toJSON().cells")
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert all(cell["execution_count"] for cell in code)
    assert not [
        out for cell in code for out in cell["outputs"] if out["output_type"] == "error"
    ]
    hidden = page.evaluate(
        """window.jupyterapp.shell.currentWidget.content.widgets
           .filter(cell => cell.model.sharedModel.source.startsWith('# Solution'))
           .map(cell => cell.inputHidden)"""
    )
    assert len(hidden) >= 8 and all(hidden)
    stop_kernel(page)


@pytest.mark.parametrize("server", ["lab_server", "projector_server"])
def test_the_server_asks_for_its_token(request, page, server):
    address = urlsplit(request.getfixturevalue(server)[0])
    page.goto(address._replace(query="").geturl())
    expect(page.locator("input[type=password]").first).to_be_visible()
    assert address.hostname == "127.0.0.1"
