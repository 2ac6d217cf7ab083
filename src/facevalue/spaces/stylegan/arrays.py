"""The arrays of NumPy and PyTorch, rebuilt from the inert records of their pickles."""

import io
import math
import struct
import zipfile
from typing import Any

import numpy as np

from facevalue.spaces.stylegan.pickles import Call, Refused, expect, read_pickle

TORCH_MAGIC = 0x1950A86A20F9469CFC6C
_NUMBERS = ("f2", "f4", "f8", "i4", "i8")


def read_torch_stream(stream: Any) -> Any:
    """What `torch.save` wrote in its older format, read from just after the magic number."""
    read_pickle(stream)  # the format's version
    if not read_pickle(stream)["little_endian"]:
        raise Refused("was saved on a big-endian machine")
    storages: dict[str, Call] = {}
    contents = read_pickle(stream, storages)
    for key in expect(read_pickle(stream), list):
        (count,) = struct.unpack("<Q", stream.read(8))
        storages[expect(key, str)].state = np.frombuffer(stream.read(4 * count), "<f4", count)
    return contents


def read_torch_zip(file: Any) -> Any:
    """What `torch.save` wrote as a zip file."""
    size = file.seek(0, io.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        folder = members[0].filename.partition("/")[0]
        packed = any(member.compress_type != zipfile.ZIP_STORED for member in members)
        if packed or f"{folder}/data.pkl" not in archive.namelist():
            raise Refused("is a zip file, but not as PyTorch writes them; unpack it")
        if sum(member.compress_size for member in members) > size:
            raise ValueError("its parts claim more bytes than it has")
        storages: dict[str, Call] = {}
        contents = read_pickle(io.BytesIO(archive.read(f"{folder}/data.pkl")), storages)
        for key, storage in storages.items():
            storage.state = np.frombuffer(archive.read(f"{folder}/data/{key}"), "<f4")
    return contents


def to_array(record: Call) -> np.ndarray:
    """A read-only view of the array, scalar or tensor that the record would have built."""
    if expect(record, Call).name == "_rebuild_parameter":
        record = record.arguments[0]
    match record.name:
        case "scalar":
            dtype, data = record.arguments
            return np.frombuffer(data, _dtype(dtype)).reshape(())
        case "_reconstruct":
            _, shape, dtype, fortran, data = record.state
            flat = np.frombuffer(data, _dtype(dtype))
            return flat.reshape(_sizes(shape), order="F" if fortran is True else "C")
        case "_rebuild_tensor_v2":
            storage, offset, shape, strides = record.arguments[:4]
            flat = _storage(storage)
            if math.prod(_sizes(shape)) > flat.size:
                raise ValueError("a tensor is larger than its data")
            # Unlike `as_strided`, this constructor checks that the view stays inside the data.
            steps = [4 * stride for stride in _sizes(strides)]
            return np.ndarray(shape, "<f4", flat, 4 * expect(offset, int), steps)
    raise TypeError(f"a {record.name} stands where an array belongs")


def _storage(record: Call) -> np.ndarray:
    if record.name == "_load_from_bytes" and not isinstance(record.state, np.ndarray):
        stream = io.BytesIO(record.arguments[0])
        read_pickle(stream)  # the magic number
        record.state = read_torch_stream(stream).state
    return expect(record.state, np.ndarray)


def _dtype(record: Call) -> np.dtype:
    code, order = expect(record.arguments[0], str), record.state[1]
    if code not in _NUMBERS or order not in ("<", ">"):
        raise Refused(f"holds an array of type {code[:20]!r}, which is no plain number")
    return np.dtype(order + code)


def _sizes(sizes: tuple) -> tuple[int, ...]:
    if len(expect(sizes, tuple)) > 5 or any(expect(size, int) < 0 for size in sizes):
        raise ValueError("an array has an impossible shape")
    return sizes
