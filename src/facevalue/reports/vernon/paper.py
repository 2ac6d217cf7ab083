"""The figures that Vernon et al. report. Triples are in the order of the three factors."""

import numpy as np

from facevalue.attributes.names import ATTRIBUTES

CREDIT = (
    "Method and comparison figures: Vernon, Sutherland, Young & Hartley (2014), PNAS, "
    "doi:10.1073/pnas.1409860111. Faces and ratings: One Million Impressions (Peterson et al., "
    "2022), CC BY-NC-SA 4.0. Delineations learnt from the Face Research Lab London Set "
    "(DeBruine & Jones, 2017), CC BY 4.0."
)

LINEAR_R = (0.90, 0.70, 0.67)
TRAINING_R = (0.92, 0.75, 0.73)
FIVE_HIDDEN_R = (0.88, 0.65, 0.62)
HIDDEN_TREND = (-0.96, -0.98, -0.97)  # the correlation of r with the number of hidden units
TABLE_2 = ((0.93, 0.03, -0.09), (0.78, 0.56, 0.10), (0.19, -0.53, 0.74))  # [rated, expected]

# By attribute number; 0 stands for a correlation that was not significant.
_TABLE_1 = {
    1: (0, 0.14, 0), 3: (0.14, 0.18, -0.20), 4: (0, 0.12, 0),
    5: (0.17, 0.28, 0), 6: (0.19, 0.20, 0), 7: (-0.16, -0.21, 0.23),
    8: (-0.15, -0.33, 0.27), 9: (0, 0.22, -0.12), 10: (0, 0.31, -0.15),
    11: (-0.26, 0.40, -0.22), 12: (-0.20, 0.41, -0.31), 13: (-0.30, 0.39, -0.23),
    14: (-0.13, 0.34, -0.19), 15: (-0.31, 0.24, 0), 16: (0.26, 0.14, 0),
    17: (0, 0.24, 0), 18: (0.45, 0, 0.16), 19: (0.37, 0, 0),
    20: (-0.37, 0, 0), 21: (0.17, 0.35, 0), 22: (0.18, 0.33, 0),
    23: (0, 0.25, 0.14), 24: (0.18, 0.31, 0), 25: (0.69, 0.14, -0.15),
    26: (0.51, 0.15, -0.22), 27: (-0.24, 0.24, -0.25), 28: (-0.35, 0.34, -0.15),
    29: (0.73, 0, 0), 30: (0.71, 0, 0), 31: (0.36, 0.12, 0),
    32: (0.75, 0, 0), 33: (0.22, 0, 0), 34: (0.16, 0, 0),
    35: (0, -0.17, 0.37), 36: (-0.23, -0.21, 0.32), 38: (0, 0, -0.27),
    39: (0.38, -0.28, 0), 40: (0, -0.22, 0), 41: (0, 0.23, -0.21),
    42: (-0.39, 0.19, 0), 43: (0, 0, -0.44), 46: (0, -0.38, 0.13),
    47: (-0.60, -0.12, 0), 49: (0, 0, 0.28), 50: (-0.13, 0, -0.23),
    52: (0.13, 0, 0.15), 53: (0, -0.13, -0.22), 55: (0.12, 0.19, 0),
    59: (-0.24, 0, 0), 60: (0, -0.21, 0), 61: (0, -0.22, 0.21),
    62: (0, -0.24, 0.25), 63: (0, -0.26, 0), 64: (0, -0.20, 0.24),
    65: (-0.15, 0, 0.24),
}  # fmt: skip


def table_1() -> np.ndarray:
    """The significant correlations [65, 3], and NaN for the others."""
    table = np.array([_TABLE_1.get(n + 1, (0, 0, 0)) for n in range(len(ATTRIBUTES))])
    return np.where(table == 0, np.nan, table)
