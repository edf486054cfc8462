"""The geometry of network drawings, measured on what is drawn."""

import os
import subprocess
import sys
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cnm_bn import datasets
from cnm_bn.bn.distances import mark_arcs
from cnm_bn.bn.files import read_network
from cnm_bn.bn.network import BayesNet
from cnm_bn.bn.simulation import perturb, random_network
from cnm_bn.plots.experiments import plot_study
from cnm_bn.plots.ink import MARK_RADIUS, place_marks
from cnm_bn.plots.layout import layered_layout
from cnm_bn.plots.networks import PENS, draw_comparison, draw_equivalence_class, draw_network
from cnm_bn.plots.posteriors import card_rows, draw_posteriors
from cnm_bn.plots.style import new_picture


def assert_tidy(layout, arcs):
    """Boxes are apart, and each arc joins its ends inside the picture and touches no other box."""
    centres, halves = layout.centres, layout.halves
    apart = (np.abs(centres[:, None] - centres) > halves[:, None] + halves + 8).any(axis=2)
    assert apart.sum() == len(centres) * (len(centres) - 1)
    for arc in arcs:
        points, ends = layout.route(arc), [layout.nodes.index(end) for end in arc]
        gaps = (np.abs(points[:, None] - centres) - halves).max(axis=2)
        assert len(points) > 10 and (gaps[[0, -1], ends] < 1.01).all()
        assert gaps.min() > 0 and (np.delete(gaps, ends, axis=1) > 1.5).all()
        assert (points * [1, -1] >= 0).all() and (points * [1, -1] <= layout.size).all()


@settings(max_examples=30)
@given(
    st.integers(0, 10**6),
    st.integers(1, 13),
    st.floats(0, 1),
    st.sampled_from([(3, 4), (9, 9), (12, 2)]),
    st.booleans(),
)
def test_any_arc_avoids_the_nodes_of_any_layout(seed, n_nodes, density, size, cards):
    net, rng = random_network(n_nodes, 2, density, seed), np.random.default_rng(seed)
    boxes = {node: (rng.uniform(24, 140), rng.uniform(19.5, 90)) for node in net.nodes}
    layout = layered_layout(net, size, boxes=boxes if cards else None)
    assert_tidy(layout, combinations(net.nodes, 2))
    depth = dict(zip(layout.nodes, layout.centres @ ([1, 0] if layout.sideways else [0, -1])))
    assert all(depth[parent] < depth[child] for parent, child in net.arcs)


def test_every_possible_arc_of_alarm_avoids_its_nodes():
    alarm = datasets.alarm()
    assert_tidy(layered_layout(alarm), combinations(alarm.nodes, 2))


@pytest.mark.parametrize("inches", [(3, 3), (12, 5)])
@pytest.mark.parametrize("dpi", [100, 220])
def test_names_stay_inside_their_boxes_at_any_size(inches, dpi):
    names = [
        "WWWWWWWWWWWW",
        "i",
        "$5 to $10",
        "a question that runs on " * 5,
        "_x^2",
        3.5,
        "ação",
    ]
    picture, ax = new_picture(*inches)
    draw_network([*datasets.child().arcs, *zip(names, names[1:])], ax=ax)
    picture.set_dpi(dpi)
    picture.canvas.draw()
    for text, box in zip(ax.texts, ax.collections[0].get_paths(), strict=True):
        outer, inner = box.get_extents(ax.transData), text.get_window_extent()
        assert (inner.min >= outer.min - 1).all() and (inner.max <= outer.max + 1).all()
    assert r"\$5 to \$10" in [text.get_text() for text in ax.texts]


@pytest.mark.parametrize("seed", range(5))
def test_marks_are_placed_apart(seed):
    gold = random_network(20, 2, 0.15, seed)
    marks = mark_arcs(gold, perturb(gold, 0.4, 0.11, seed))
    places = place_marks(layered_layout(gold), {arc: PENS[m] for arc, m in marks.items()})
    assert set(places) == {arc for arc, mark in marks.items() if mark}
    assert all(abs(a - b) > 2 * MARK_RADIUS for a, b in permutations(places.values(), 2))


def test_panels_share_the_first_networks_layout():
    gold = datasets.asia()
    others = {f"start {k}": perturb(gold, 0.5, 0.2, seed=k) for k in range(2)}
    picture = draw_comparison({"gold": gold, **others})
    places = [{t.get_text(): t.get_position() for t in ax.texts} for ax in picture.axes]
    assert len(places[0]) == 8 and places[0] == places[1] == places[2]
    for ax, net in zip(picture.axes[1:], others.values()):
        assert len(ax.collections[1].get_segments()) == len(mark_arcs(gold, net))


def test_the_layout_is_the_same_in_another_process():
    code = (
        "from cnm_bn import datasets; from cnm_bn.plots.layout import layered_layout;"
        "print(layered_layout(datasets.alarm().arcs).centres.tolist())"
    )
    env = os.environ | {"PYTHONHASHSEED": "12345"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert printed.strip() == str(layered_layout(datasets.alarm().arcs).centres.tolist())


@pytest.mark.parametrize("draw", [draw_network, draw_equivalence_class, draw_posteriors])
def test_a_large_network_draws_a_part_and_says_so(public_data, draw):
    *names, note = draw(read_network(public_data / "networks" / "pigs.bif")).axes[0].texts
    assert len(names) == 40 and "40 of 441 nodes" in note.get_text()


def test_bars_are_as_long_as_the_posteriors():
    asia, evidence = datasets.asia(), {"xray": "yes", "dysp": "yes"}
    bars = draw_posteriors(asia, evidence).axes[0].collections[2].get_paths()
    lengths = np.array([np.ptp(bar.vertices[:, 0]) for bar in bars]).reshape(8, 2)
    assert lengths[asia.index("lung"), 0] / lengths[asia.index("lung")].sum() == pytest.approx(
        0.621253
    )


def test_many_states_are_summed_up():
    rows = card_rows(pd.Series(np.arange(20) / 190))
    assert [label for label, _ in rows] == [*map(str, range(13, 20)), "13 others"]
    assert sum(p for _, p in rows) == pytest.approx(1)
    lonely = BayesNet({"x": ["$a$", "<b>", True, 2.5]}, [], {"x": [0.25] * 4})
    assert draw_posteriors(lonely)._repr_png_().startswith(b"\x89PNG")


def test_study_curves_are_medians_and_never_pool_settings():
    rows = [
        (s, n, seed, n * k + seed**2)
        for k, s in enumerate("ab")
        for n in (2, 1)
        for seed in range(3)
    ]
    results = pd.DataFrame(rows, columns=["search", "n", "seed", "moves"])
    lines = plot_study(results, "n", "moves").axes[0].lines
    assert {line.get_label(): line.get_xydata().tolist() for line in lines} == {
        "search a": [[1, 1], [2, 1]],
        "search b": [[1, 2], [2, 3]],
    }
    ticks = plot_study(results, "search", "moves").axes[0].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["a", "b"]
    with pytest.raises(ValueError, match="no column 'time'"):
        plot_study(results, y="time")
