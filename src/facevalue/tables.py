"""Writing tables as CSV, TSV or Parquet, so that users' text stays text in a spreadsheet."""

import csv
import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from facevalue.errors import UsageError, import_extra
from facevalue.files import StrPath, atomic

if TYPE_CHECKING:
    import pandas as pd

Row = Mapping[str, Any]
Columns = Mapping[str, type]  # each column's name and its type: str, int, float or bool

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PATH_COLUMNS = ("file", "source")


def check_table_path(path: StrPath) -> None:
    """Refuse, before any work is done, a kind of table that cannot be written."""
    suffix = Path(path).suffix.lower()
    if suffix == ".parquet":
        import_extra("pyarrow", "parquet")
    elif suffix not in _DELIMITERS:
        raise UsageError(f"{path}: a table's name must end in .csv, .tsv or .parquet")


def write_rows(rows: Iterable[Row], columns: Columns, path: StrPath) -> None:
    """Stream rows to a file that appears only when it is whole. Absent values stay empty."""
    check_table_path(path)
    suffix = Path(path).suffix.lower()
    with atomic(path) as draft:
        if suffix == ".parquet":
            _write_parquet(rows, columns, draft)
        else:
            with draft.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
                write_csv(rows, columns, file, _DELIMITERS[suffix])


def write_csv(rows: Iterable[Row], columns: Columns, file: TextIO, delimiter: str = ",") -> None:
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow(as_text(name) for name in columns)
    for row in rows:
        writer.writerow(as_text(row.get(name), name) for name in columns)


def write_table(table: "pd.DataFrame", path: StrPath) -> None:
    """Write a whole DataFrame, without its index."""
    check_table_path(path)
    suffix = Path(path).suffix.lower()
    with atomic(path) as draft:
        if suffix == ".parquet":
            table.to_parquet(draft, index=False)
            return
        safe = table.copy()
        for name in table.select_dtypes(exclude=["number", "bool"]):
            safe[name] = table[name].map(lambda value, name=name: as_text(value, name))
        safe.rename(columns=as_text).to_csv(draft, index=False, sep=_DELIMITERS[suffix])


def to_frame(rows: Iterable[Row], columns: Columns) -> "pd.DataFrame":
    """Rows as a DataFrame whose types do not depend on which values are absent."""
    import pandas as pd

    types = {int: "Int64", float: "float64", bool: "boolean"}
    frame = pd.DataFrame(list(rows), columns=list(columns))
    return frame.astype({name: types[kind] for name, kind in columns.items() if kind in types})


def as_text(value: Any, column: object = None) -> Any:
    """Keep a spreadsheet from running a cell as a formula. A path stays a path to its file."""
    if not isinstance(value, str):
        return value
    if value.startswith(_FORMULA_STARTS):
        value = ("./" if column in _PATH_COLUMNS else "'") + value
    return value.replace("\r\n", "\n").replace("\r", "\n")  # a bare return would go unquoted


def _write_parquet(rows: Iterable[Row], columns: Columns, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    schema = pa.schema([(name, types[kind]) for name, kind in columns.items()])
    remaining = iter(rows)
    with pq.ParquetWriter(path, schema) as writer:
        while group := list(itertools.islice(remaining, 10_000)):
            writer.write_table(pa.Table.from_pylist(group, schema))
