"""What `edit`, `generate` and `align` give back."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from PIL import Image

from facevalue.tables import Columns, Row, to_frame

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Stimuli:
    """A row of `manifest` for each picture. `images` holds them, unless they were written."""

    rows: Sequence[Row] = field(repr=False)
    columns: Columns = field(repr=False)
    images: tuple[Image.Image, ...] = ()

    @functools.cached_property
    def manifest(self) -> "pd.DataFrame":
        """Built when first read: a command would spend a fifth of its time importing pandas."""
        return to_frame(self.rows, self.columns)
