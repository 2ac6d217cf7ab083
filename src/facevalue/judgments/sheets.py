"""From CSV, TSV, XLSX, Parquet, zips, folders and DataFrames to sheets of text cells."""

import codecs
import csv
import functools
import io
import itertools
import re
import statistics
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from facevalue.errors import FacevalueError, UsageError, import_extra
from facevalue.files import StrPath
from facevalue.judgments.reading import listed
from facevalue.judgments.sheet import Sheet, distinct_names, recode
from facevalue.judgments.words import is_known, tidy

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".parquet")
MAX_BYTES = 8 * 2**30  # unpacked: 250 times OMI's 1.4 million ratings
_OTHER_FORMATS = (".xls", ".ods", ".sav", ".dta", ".rds", ".rdata", ".json", ".psydat", ".numbers")
_SAMPLE_ROWS = 200

TableLike = StrPath | pd.DataFrame
_Opener = Callable[[], IO[bytes]]


def table_files(path: StrPath) -> list[Path]:
    """The file itself, or the tables in a folder."""
    if not Path(path).exists():
        raise UsageError(f"'{path}' does not exist")
    if not Path(path).is_dir():
        return [Path(path)]
    found = sorted(file for file in Path(path).rglob("*") if _is_table(file.relative_to(path)))
    if not found:
        raise FacevalueError(f"{path} holds no CSV, TSV or XLSX file")
    return found


def read_sheets(
    source: TableLike, *, sheet: str | None = None, encoding: str | None = None
) -> Iterator[Sheet]:
    """Each table in a file, a folder or a zip."""
    if isinstance(source, pd.DataFrame):
        yield _from_frame("the table", source)
        return
    for path in table_files(source):
        try:
            for name, opener in _members(path):
                yield _read(name, opener, sheet, encoding or "utf-8-sig")
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise FacevalueError(f"{path} is damaged ({error}); copy or save it again") from error


def read_sheet(source: TableLike) -> Sheet:
    """A single table that goes with the ratings, such as a list of folds."""
    first, *others = read_sheets(source)
    if others:
        raise UsageError(f"{source} holds several tables; name one")
    return first


def _is_table(path: PurePath) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return path.suffix.lower() in SUFFIXES and path.suffix.lower() != ".txt" and not hidden


def _members(path: Path) -> Iterator[tuple[str, _Opener]]:
    if not path.is_file():
        raise UsageError(f"{path} is a device or a pipe; save the table as a file")
    if path.suffix.lower() != ".zip":
        _check_size(path, path.stat().st_size)
        yield str(path), lambda: path.open("rb")
        return
    with zipfile.ZipFile(path) as archive:
        _check_size(path, sum(member.file_size for member in archive.infolist()))
        names = sorted(name for name in archive.namelist() if _is_table(PurePath(name)))
        if not names:
            raise FacevalueError(f"{path} holds no CSV, TSV or XLSX file")
        if any(archive.getinfo(name).flag_bits & 1 for name in names):
            raise FacevalueError(f"{path} has a password; unpack it first")
        for name in names:
            yield f"{path}/{name}", functools.partial(archive.open, name)


def _check_size(name: StrPath, size: int) -> None:
    if size > MAX_BYTES:
        raise FacevalueError(f"{name} is over the limit of {MAX_BYTES >> 30} GB; split it by trait")


def _read(name: str, opener: _Opener, sheet: str | None, encoding: str) -> Sheet:
    suffix = PurePath(name).suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise FacevalueError(f"{name}: {suffix} files are not read; save it as CSV or XLSX")
    if suffix == ".parquet":
        arrow = import_extra("pyarrow", "parquet")
        try:
            with opener() as file:
                return _from_frame(name, pd.read_parquet(file))
        except arrow.ArrowException as error:
            raise FacevalueError(f"{name} is damaged ({error}); save it again") from error
    if suffix in (".xlsx", ".xlsm"):
        text = _workbook_as_csv(name, opener, sheet)
        return _from_text(name, lambda: io.StringIO(text))
    try:
        codecs.lookup(encoding)
        return _from_text(name, lambda: io.TextIOWrapper(opener(), encoding))
    except LookupError:
        raise UsageError(f"'{encoding}' is no encoding; try cp1252 or utf-16") from None
    except UnicodeError:
        raise _not_text(name, encoding) from None


def _not_text(name: str, encoding: str = "utf-8") -> FacevalueError:
    return FacevalueError(
        f"{name} is not {encoding.removesuffix('-sig').upper()} text; save it as 'CSV UTF-8', or "
        "give its encoding with --encoding (Excel on Windows: cp1252; Qualtrics TSV: utf-16)"
    )


def _workbook_as_csv(name: str, opener: _Opener, wanted: str | None) -> str:
    import warnings

    import openpyxl

    try:
        with opener() as file, warnings.catch_warnings(action="ignore"):
            _check_size(name, sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            pages = {}
            for page in book.worksheets:
                if page.title == wanted or (wanted is None and page.sheet_state == "visible"):
                    page.reset_dimensions()  # some programs state them wrongly
                    pages[page.title] = list(page.values)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise FacevalueError(f"{name} is no XLSX workbook ({error}); save it again") from error

    def is_table(rows: list[tuple[Any, ...]]) -> bool:
        return sum(len(row) - row.count(None) > 1 for row in rows[:_SAMPLE_ROWS]) > 1

    tables = [title for title, rows in pages.items() if is_table(rows)] or list(pages)[:1]
    if len(tables) != 1:
        raise FacevalueError(
            f"{name} has the sheets {listed(book.sheetnames)}; choose one with --sheet"
        )
    text = io.StringIO()
    width = max(map(len, pages[tables[0]]), default=0)
    rows = ([*row, *[None] * (width - len(row))] for row in pages[tables[0]])
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _from_text(name: str, opener: Callable[[], IO[str]]) -> Sheet:
    with opener() as file:
        lines = list(itertools.islice(file, 5 * _SAMPLE_ROWS))
    if any("\0" in line for line in lines):
        raise _not_text(name)
    samples = {mark: _sample(lines, mark) for mark in "\t;|,"}
    delimiter = max(samples, key=lambda mark: _regularity(samples[mark]))
    rows = samples[delimiter]
    if not _regularity(rows):
        return Sheet(name, pd.DataFrame())
    position, header = _find_header(rows)
    width = max(map(len, rows[position:]))

    with opener() as file:
        for _ in itertools.islice(_records(file, delimiter), position + 1):
            pass
        try:
            cells = _read_cells(file, delimiter, width)
        except pd.errors.ParserError as error:
            if found := re.search(r"fields in line (\d+)", str(error)):
                raise _too_long(name, position + 1 + int(found[1]), delimiter) from None
            raise FacevalueError(f"{name}: a quotation mark is never closed ({error})") from None
    if cells.empty:
        return Sheet(name, pd.DataFrame())
    cells.index = pd.RangeIndex(position + 2, position + 2 + len(cells))
    for extra in range(len(header), width):
        if (filled := recode(cells[extra], tidy) != "").any():
            raise _too_long(name, filled.idxmax(), delimiter)

    cells = cells.iloc[:, : len(header)]

    # Files that were pasted together repeat their header.
    again = np.arange(len(cells))
    for number, title in enumerate(header[:4]):
        again = again[cells[number].iloc[again].isin([title, f"\ufeff{title}"]).to_numpy()]
    cells = cells.drop(index=cells.index[again]) if len(again) else cells
    return Sheet(name, cells.set_axis(distinct_names(header), axis=1), delimiter)


def _read_cells(file: IO[str], delimiter: str, width: int) -> pd.DataFrame:
    """In pieces, since text takes many times the memory of categories. Asked for those directly,
    pandas would read `001` as the number 1."""
    with pd.read_csv(
        file,
        sep=delimiter,
        names=range(width),
        dtype=str,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        chunksize=max(4_000_000 // width, 1000),
    ) as chunks:
        pieces = [[pd.Categorical(column) for _, column in chunk.items()] for chunk in chunks]
    columns = (
        union_categoricals([first, *rest], sort_categories=True) if rest else first
        for first, *rest in zip(*pieces, strict=True)
    )
    return pd.DataFrame(dict(enumerate(columns)), copy=False)


def _records(lines: Any, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _sample(lines: list[str], delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(itertools.islice(_records(lines, delimiter), _SAMPLE_ROWS))
    except csv.Error:  # a huge cell, such as a recording: the rows before it are sample enough
        return rows
    return rows


def _regularity(rows: list[list[str]]) -> float:
    """The share of rows that have the commonest width, if they have been split at all."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0) / max(len(rows), 1)


def _find_header(rows: list[list[str]]) -> tuple[int, list[str]]:
    """The first row that is as full as the table, below any titles."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = statistics.median_high([count for count in filled if count > 1] or [2])
    enough = max(usual, 0.6 * max(filled))
    for position, (row, count) in enumerate(zip(rows, filled, strict=True)):
        unnamed_corner = count > 0 and not row[0].strip()
        named = count > 1 and sum(map(is_known, row)) > 1
        if count + unnamed_corner < enough and not named:
            continue
        # R's write.table gives its row names no header, so the header is one cell short.
        below, above = rows[position + 1 : position + 6], rows[position - 1] if position else []
        if below and all(len(r) == len(row) + 1 and r[0] == str(n) for n, r in enumerate(below, 1)):
            return position, ["", *row]
        if len(above) == len(row) - 1 > 1 and all(above) and not any(map(is_known, row)):
            return position - 1, ["", *above]
        return position, row
    return 0, rows[0]


def _too_long(name: str, row: object, delimiter: str) -> FacevalueError:
    return FacevalueError(
        f"{name}, row {row}: there are more cells than the header has; "
        f"a value that holds {delimiter!r} needs quotation marks around it"
    )


def _from_frame(name: str, frame: pd.DataFrame) -> Sheet:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(names="", allow_duplicates=True)
    columns = {}
    for title, (_, values) in zip(
        distinct_names(list(map(str, frame))), frame.items(), strict=True
    ):
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        texts = np.array(["" if pd.isna(value) else str(value) for value in distinct], object)
        columns[title] = pd.Categorical(texts).take(codes)
    return Sheet(name, pd.DataFrame(columns, pd.RangeIndex(1, len(frame) + 1)))
