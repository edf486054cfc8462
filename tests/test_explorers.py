"""The explorers show the library's numbers, survive bad input, and leak nothing."""

import gc
import io
import itertools
import math
import subprocess
import sys
import weakref

import numpy as np
import pandas as pd
import pytest
from ipywidgets.widgets.widget import _instances as open_widgets
from matplotlib.figure import Figure
from PIL import Image

import cnm_bn as cb
from cnm_bn import datasets
from cnm_bn.bn.distances import mark_arcs
from cnm_bn.bn.experiment import REPORTED
from cnm_bn.classroom.catalogue import EXPLORERS
from cnm_bn.classroom.noise import spoil_labels
from cnm_bn.classroom.tables import hold_out
from cnm_bn.plots.page import Page, pixels_wide


def pages(explorer):
    axes = explorer.screen.figure.axes
    return [artist for ax in axes for artist in ax.artists if isinstance(artist, Page)]


def written(explorer):
    return [words.text for page in pages(explorer) for words in page.words]


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def chooser(explorer, label):
    """The slider or menu with this label; setting its index is what a hand does."""
    parts = explorer.widget.children[1].children
    parts = [inner for part in parts for inner in getattr(part, "children", [part])]
    return next(part for part in parts if part.description == label)


def by_hand(explorer, **changes):
    explorer.request(lambda settings: changes)


@pytest.mark.parametrize("name", EXPLORERS)
def test_a_reused_screen_draws_what_a_fresh_one_does(name):
    used = EXPLORERS[name]()
    opening, controls = used.view.png, used.site_controls
    assert 1 <= len(controls) <= 3 and math.prod(len(c.values) for c in controls) <= 70
    other = {c.name: next(v for v in c.values if v != c.value) for c in controls}
    assert used.frame(**other).png != opening
    assert np.array_equal(pixels(used.frame().png), pixels(opening))


@pytest.mark.parametrize("name", EXPLORERS)
def test_no_words_overlap_or_leave_their_panel(name):
    for page in pages(EXPLORERS[name]()):
        spans = [(w, w.left + pixels_wide(w.text, w.size, w.bold)) for w in page.words]
        assert all(w.left >= -4 and right <= page.width + 4 for w, right in spans)
        for (a, a_right), (b, b_right) in itertools.combinations(spans, 2):
            apart = a_right <= b.left or b_right <= a.left
            assert apart or abs(a.y - b.y) > 0.6 * (a.size + b.size), (a.text, b.text)


@pytest.mark.parametrize(("threshold", "order", "noise"), [(1, 2, 0), (17, 3, 0.2), (90, 3, 0)])
def test_pruning_shows_the_classifiers_own_numbers(threshold, order, noise):
    training, test = hold_out(datasets.monks(1), "class")
    y, truth = spoil_labels(training["class"], noise), test["class"]
    model = cb.CNMClassifier(order, threshold).fit(training.drop(columns="class"), y)
    accuracy, coverage = model.score(test, truth), (model.beliefs(test).max(axis=1) > 0).mean()
    explorer = cb.explore_pruning(threshold=threshold, order=order, noise=noise)
    pd.testing.assert_frame_equal(explorer.model.rules(), model.rules())
    assert f"accuracy is {accuracy:.1%} and coverage {coverage:.1%}" in explorer.caption
    shown = {f"held-out accuracy {accuracy:.1%}", f"rules {len(model.rules())}"}
    assert shown <= set(written(explorer))


@pytest.mark.parametrize("preset", REPORTED)
def test_a_preset_is_the_reported_experiment(preset):
    explorer = cb.explore_perturbation(ess=30, kappa=0.1, seed=3)
    explorer.request(explorer.buttons[f"Reported: {preset}"])
    run = cb.run_experiment(
        **REPORTED[preset].settings, search="greedy", score="bdeu", ess=1, seed=3
    )
    assert explorer.model == run.learned
    for row in run.summary().itertuples():
        assert f"structural difference {row.structural_difference}" in written(explorer)
        assert f"cross-entropy {row.cross_entropy:.4f}" in written(explorer)


@pytest.mark.parametrize("name", ["p_change", "p_add"])
def test_raising_a_probability_only_adds_changes(name):
    explorer, earlier = cb.explore_perturbation(n_cases=50), set()
    for probability in (0.1, 0.3, 0.5):
        run = explorer.set(**{name: probability}).experiment
        marks = {(frozenset(arc), mark) for arc, mark in mark_arcs(run.gold, run.start).items()}
        changes = {(pair, mark) for pair, mark in marks if mark}
        assert earlier < changes
        earlier = changes


def test_search_opens_on_an_escape_and_replays_the_trace():
    explorer = cb.explore_search()
    greedy, tabu = explorer.experiments.values()
    lost, found = (cb.structural_difference(run.gold, run.learned) for run in (greedy, tabu))
    assert found < lost / 2 and explorer.model == tabu.learned
    assert set(explorer.frame(move=0).model.arcs) == set(tabu.start.arcs)
    middle = explorer.frame(move=7)
    assert f"{cb.score_structure(middle.model, tabu.data, 'bdeu'):,.1f}" in middle.caption


def test_evidence_gives_the_published_posterior_and_survives_the_impossible():
    explorer = cb.explore_evidence("asia", {"xray": "yes", "dysp": "YES"})
    assert "lung = yes from 5.5% to 62.1%" in explorer.caption
    by_hand(explorer, state_of_lung="yes")
    good = explorer.view
    by_hand(explorer, state_of_either="no")
    assert "either" in explorer.message and explorer.view is good
    explorer.request(explorer.buttons["Clear"])
    assert explorer.evidence == {} and not explorer.message


def test_learning_reports_held_out_accuracy_and_names_what_it_leaves_out():
    table = datasets.titanic()
    explorer = cb.explore_learning(table.assign(ticket=[f"t{i}" for i in table.index]), "sex")
    training, test = hold_out(table, "sex")
    assert explorer.model == cb.learn(training)
    accuracy = (explorer.model.predict(test, "sex") == test["sex"].astype(str)).mean()
    assert f"{accuracy:.1%} of {len(test)}" in explorer.caption
    assert explorer.caption.endswith("identifiers: ticket.")


@pytest.mark.parametrize("explore", [cb.explore_pruning, cb.explore_learning])
@pytest.mark.parametrize(
    "content",
    [b"", b"\x89PNG\r\n\x1a\n\0\0\0", b"a,b\n1,2\n1,2,3,4\n", b"a,b\n", b"a,b\nx,y\n"],
)
def test_a_bad_file_leaves_the_last_good_view(explore, content):
    explorer = explore("iris")
    good = explorer.view
    explorer.upload("<b>mine</b>.csv", content)
    assert explorer.message and "Error:" not in explorer.message
    assert explorer.view is good and explorer.settings["data"] == "iris"
    assert "<b>" not in explorer.widget.children[2].value


def test_a_setting_past_the_limits_can_be_mended_by_another(monkeypatch):
    explorer = cb.explore_pruning("weather")
    good = explorer.model
    monkeypatch.setattr(cb.limits, "neurons", 2000)
    chooser(explorer, "Data").label = "tic-tac-toe"
    assert "limit" in explorer.widget.children[2].value and explorer.model is good
    chooser(explorer, "Order").label = "1"
    assert explorer.widget.children[2].value == "" and explorer.model.n_features_in_ == 9


@pytest.mark.parametrize(
    ("explore", "settings", "named"),
    [
        (cb.explore_pruning, {"target": "colour"}, "target must be one of 'head_shape'"),
        (cb.explore_pruning, {"treshold": 2}, "'threshold'"),
        (cb.explore_pruning, {"noise": 2}, "noise"),
        (cb.explore_pruning, {"threshold": "high"}, "threshold"),
        (cb.explore_pruning, {"data": pd.DataFrame()}, "data is empty"),
        (cb.explore_perturbation, {"gold": ["a"]}, "gold"),
        (cb.explore_perturbation, {"kappa": 0}, "kappa"),
        (cb.explore_search, {"move": 999}, "move"),
        (cb.explore_explosion, {"order": 0}, "order"),
        (cb.explore_evidence, {"evidence": {"xray": "odd"}}, "'odd' is not a state of 'xray'"),
    ],
)
def test_a_bad_setting_in_code_is_named(explore, settings, named):
    with pytest.raises(ValueError, match=named):
        explore(**settings)


def test_code_and_widgets_stay_in_step():
    explorer = cb.explore_pruning()
    slider = chooser(explorer, "Threshold")
    explorer.set(threshold=17)
    assert slider.label == "17"
    slider.index -= 1
    assert explorer.model.threshold == 15
    explorer.set(data=datasets.weather(), target="windy")
    assert chooser(explorer, "Target").label == "windy" and explorer.settings["noise"] == 0


def test_labels_of_any_kind_show_as_typed():
    table = pd.DataFrame({"$a$": ["$5 to $10", "<b>x</b>"] * 10, 0: [True, False] * 10})
    explorer = cb.explore_pruning(table, target=0)
    assert "$a$ = $5 to $10 → True" in written(explorer)
    assert "$a$" in written(cb.explore_learning(table, target=0))


def test_editing_a_table_afterwards_changes_nothing():
    table = datasets.weather()
    explorer = cb.explore_pruning(table)
    before = explorer.caption
    table["play"] = table["play"].iloc[0]
    assert explorer.set(order=1).set(order=2).set(order=3).caption == before


def test_moving_and_closing_leak_no_widgets_or_figures():
    before = set(open_widgets)
    explorer = cb.explore_evidence()
    menu, sizes = chooser(explorer, "Network"), []
    for index in [1, 0] * 4:
        menu.index = index
        sizes.append((len(open_widgets), len(explorer.screen.figure.findobj())))
    assert sizes[:2] == sizes[-2:]
    figure = weakref.ref(explorer.screen.figure)
    assert isinstance(figure(), Figure)
    explorer.close()
    del explorer, menu
    gc.collect()
    assert set(open_widgets) == before and figure() is None


def test_without_the_classroom_extra_there_is_a_still_picture_and_advice():
    script = (
        "import sys; sys.modules['ipywidgets'] = None; import cnm_bn; "
        "print(list(cnm_bn.explore_explosion()._repr_mimebundle_()))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "pip install ipywidgets" in output and "['image/png']" in output
