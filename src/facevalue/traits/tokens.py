"""Which of an aligned face's 14 × 14 patches the backbone reads, and how they are pooled.

Alignment puts the head in the same place every time, so much of the background can be left out.
"""

import numpy as np

GRID, PATCH = 14, 16
SIZE = GRID * PATCH

_row, _column = np.divmod(np.arange(GRID * GRID), GRID)
_inward = np.minimum(_column, GRID - 1 - _column)

# SigLIP 2 parks its attention and huge activations on these patches, whatever they show. Without
# them it falls apart; and as they do not describe the image, they stay out of the pooling.
_REGISTERS = [(0, 1), (0, 13), (2, 0), (2, 13), (3, 13), (10, 13), (11, 13)]
_register = np.isin(np.arange(GRID * GRID), [row * GRID + column for row, column in _REGISTERS])
_head = ((_row - 7.2) / 7.4) ** 2 + ((_column - 6.5) / 5.8) ** 2 < 1
_sample = (_row % 2 == 0) & (_inward % 2 == 0)
_face = (_row >= 4) & (_row < 12) & (_inward >= 4)

KEPT = np.flatnonzero(_head | _sample | _register)
IS_REGISTER = _register[KEPT]

_regions = np.stack([~_register, _face])[:, KEPT]
POOLING = _regions / _regions.sum(axis=1, keepdims=True)  # [regions, tokens]
