"""Carries networks, and rows with blanks, to pyAgrum and back. There, states are their codes."""

from typing import Any

import numpy as np
import pandas as pd
import pyagrum as gum

from cnm_bn.bn.network import BayesNet


def hide(rows: pd.DataFrame, share: Any, seed: int = 0) -> pd.DataFrame:
    """The rows with each cell left blank with probability `share`."""
    return rows.mask(np.random.default_rng([seed, 1]).random(rows.shape) < share)


def rows_in_pyagrum(rows: pd.DataFrame) -> pd.DataFrame:
    """Categorical columns as the text of their codes, with "?" for a blank."""
    codes = pd.DataFrame({name: column.cat.codes for name, column in rows.items()})
    return codes.astype(str).replace("-1", "?")


def in_pyagrum(net: BayesNet) -> gum.BayesNet:
    """The same network, at full precision."""
    peer = gum.BayesNet()
    for node, size in zip(net.nodes, net.sizes):
        peer.add(gum.LabelizedVariable(node, "", size))
    for node, parents, array in zip(net.nodes, net.parents, net.arrays):
        for parent in reversed(parents):  # pyAgrum's first parent changes fastest
            peer.addArc(net.nodes[parent], node)
        peer.cpt(node).fillWith(array.ravel().tolist())
    return peer


def from_pyagrum(peer: gum.BayesNet, like: BayesNet) -> BayesNet:
    """The peer's tables, on the states and arcs of the network `like`."""
    tables = {}
    for node, family in zip(like.nodes, like.families):
        axes = [like.nodes[i] for i in reversed(family)]
        tables[node] = peer.cpt(node).reorganize(axes).toarray()
    return BayesNet(like.variables, like.arcs, tables)
