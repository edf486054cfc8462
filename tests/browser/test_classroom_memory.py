"""A thousand moves of real widgets. No browser is needed, but it is as slow as the tests here."""

import gc
import sys

import pytest
from ipywidgets.widgets.widget import _instances as open_widgets
from matplotlib.figure import Figure

import cnm_bn as cb

pytestmark = pytest.mark.browser


def census():
    gc.collect()
    figures = sum(isinstance(thing, Figure) for thing in gc.get_objects())
    return figures, len(open_widgets), sys.getallocatedblocks()


def test_a_thousand_moves_leak_nothing():
    explorer = cb.explore_pruning()
    _, _, threshold, _, noise, _ = explorer.widget.children[1].children

    def move(times):
        for k in range(1, times + 1):
            if k % 25:
                threshold.index = k % 25 % len(threshold.options)
            else:
                noise.index = k // 25 % 4

    move(600)  # fills the caches of lettering
    figures, widgets, blocks = census()
    move(1000)
    after = census()
    assert after[:2] == (figures, widgets) and not explorer.message
    assert after[2] - blocks < 1000  # less than one object a move
