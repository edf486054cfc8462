"""Small awkward networks, and answers for them by brute force."""

import numpy as np

from benchmarks.peers_pyagrum import hide
from cnm_bn.bn.network import BayesNet


def small_network(seed):
    """Up to seven nodes in no particular order, with zeros and one-state nodes."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(rng.integers(1, 8)).tolist()
    sizes = rng.choice([1, 2, 2, 3, 3, 4], len(order)).tolist()
    arcs, tables = [], {}
    for k, node in enumerate(order):
        parents = [p for p in order[:k] if rng.random() < 0.45]
        arcs += [(p, node) for p in parents]
        table = rng.random([sizes[j] for j in (*parents, node)])
        if rng.random() < 0.5:
            table *= table >= np.minimum(0.5, table.max(axis=-1, keepdims=True))
        tables[node] = table / table.sum(axis=-1, keepdims=True)
    return BayesNet({i: range(size) for i, size in enumerate(sizes)}, arcs, tables)


def grid(side):
    """Each node depends on the one above and the one to its left: intractable when large."""
    rng, arcs, tables = np.random.default_rng(0), [], {}
    for i in range(side * side):
        parents = [i - side] * (i >= side) + [i - 1] * (i % side > 0)
        arcs += [(p, i) for p in parents]
        tables[i] = rng.dirichlet([1, 1], 2 ** len(parents))
    return BayesNet(dict.fromkeys(tables, (0, 1)), arcs, tables)


def full_joint(net):
    operands = [part for pair in zip(net.arrays, net.families) for part in pair]
    return np.einsum(*operands, range(len(net.nodes)))


def agreeing(joint, codes):
    """The joint with every case that contradicts {position: code} set to 0."""
    cell = tuple(int(codes[i]) if i in codes else slice(None) for i in range(joint.ndim))
    kept = np.zeros_like(joint)
    kept[cell] = joint[cell]
    return kept


def holed_rows(net, n, seed):
    """Sampled rows, from nearly complete to nearly empty."""
    return hide(net.sample(n, seed), np.linspace(0.05, 0.95, n)[:, None], seed)


def known_cells(rows):
    return [row.dropna().to_dict() for _, row in rows.astype(object).iterrows()]
