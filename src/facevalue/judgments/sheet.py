"""A table of text cells, as a spreadsheet shows it."""

import itertools
from collections.abc import Callable, Container
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from facevalue.errors import FacevalueError
from facevalue.judgments.words import tidy


@dataclass(frozen=True)
class Sheet:
    name: str
    cells: pd.DataFrame  # categorical text; the index is the row's number in a spreadsheet
    delimiter: str = ","
    line: str = "row"  # what the file has where `cells` has a row

    @property
    def columns(self) -> list[str]:
        """The headers, tidied. A second column of one name ends in `.1`, as R would have it."""
        return list(self.cells.columns)

    def text(self, column: str) -> pd.Series:
        return recode(self.cells[column], tidy)

    def marked(self, column: str, test: Callable[[str], object]) -> np.ndarray:
        """Which rows pass a test of their tidied text."""
        cells = self.cells[column].array
        texts = cells.categories.tolist()
        return np.array([bool(test(tidy(text))) for text in texts], bool)[cells.codes]

    def holds(self, column: str, values: Container[str], spell: Callable[[str], str]) -> np.ndarray:
        """Which rows have one of these values, once spelled so."""
        return self.marked(column, lambda text: spell(text) in values)

    def keep(self, rows: np.ndarray) -> "Sheet":
        return self if rows.all() else replace(self, cells=self.cells[rows])

    def drop(self, columns: list[str]) -> "Sheet":
        return replace(self, cells=self.cells.drop(columns=columns))

    def turned(self) -> "Sheet":
        """The transpose, whose header is this sheet's first column."""
        header = [first_copy(column, self.columns) for column in self.columns]
        titles, *rows = np.vstack([header, self.cells.to_numpy(object)]).T
        cells = pd.DataFrame(rows, range(2, len(rows) + 2), distinct_names(list(titles)))
        return replace(self, cells=cells.astype("category"), line="column")

    def error(self, problem: str, row: object = None) -> FacevalueError:
        return FacevalueError(f"{self.name}{f', {self.line} {row}' if row else ''}: {problem}")


def recode(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """Change a categorical column's texts, once for each text in use however many rows hold it."""
    texts, codes = column.cat.categories, column.cat.codes.to_numpy()
    used = np.bincount(codes, minlength=len(texts)) > 0
    new, changed = pd.factorize(np.array([change(text) for text in texts[used].tolist()], object))
    table = np.zeros(len(texts), codes.dtype)
    table[used] = new
    values = pd.Categorical.from_codes(table[codes], pd.Index(changed, dtype=str), validate=False)
    return pd.Series(values, column.index)


def first_copy(column: str, columns: Container[str]) -> str:
    """`face.1` as `face`, if that is a column too."""
    name, _, copy = column.rpartition(".")
    return name if copy.isdecimal() and name in columns else column


def distinct_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for title in map(tidy, header):
        tries = (f"{title}.{copy}" if copy else title for copy in itertools.count())
        names[next(name for name in tries if name not in names)] = None
    return list(names)
