"""Random tables for the tests of the published CNM."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st


@st.composite
def tables(draw, most_rows=25):
    """X with blanks and skewed values, and y with up to four classes."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = rng.integers(1, [most_rows + 1, 5])
    shares = rng.dirichlet(np.ones(4))
    cells = rng.choice(np.array(["a", "b", "c", None]), size=shape, p=shares)
    X = pd.DataFrame(cells, columns=["z", "m", "a", "k"][: shape[1]], dtype=object)
    return X, rng.choice([*"PQRS"][: rng.integers(1, 5)], shape[0]).tolist()
