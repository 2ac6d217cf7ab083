"""Reading a pickle as inert data. Nothing that it names is ever imported or called.

NVIDIA's checkpoints are pickles that carry source code, and PyTorch's hold more pickles inside.
Python's own unpickler, even with a list of allowed globals, lets a file ask for any amount of
memory or time. Here a call becomes a `Call` record, and the cost is bounded by the file's size.
"""

import pickletools
from dataclasses import dataclass
from typing import Any

MAX_OPERATIONS = 1_000_000  # a real checkpoint has under 100,000

_NUMPY = ("numpy.core.multiarray", "numpy._core.multiarray")
GLOBALS = frozenset(
    {
        *("numpy.dtype", "numpy.ndarray"),
        *(f"{module}.{name}" for module in _NUMPY for name in ("scalar", "_reconstruct")),
        *("dnnlib.tflib.network.Network", "dnnlib.util.EasyDict"),
        *("collections.OrderedDict", "builtins.set"),
        "torch_utils.persistence._reconstruct_persistent_obj",
        *("torch._utils._rebuild_parameter", "torch._utils._rebuild_tensor_v2"),
        *("torch.storage._load_from_bytes", "torch.FloatStorage"),
    }
)
_LITERALS = {
    *("INT", "BININT", "BININT1", "BININT2", "LONG1", "BINFLOAT"),
    *("SHORT_BINUNICODE", "BINUNICODE", "SHORT_BINBYTES", "BINBYTES", "BINBYTES8"),
}
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_EMPTY = {"EMPTY_LIST": list, "EMPTY_SET": list, "EMPTY_DICT": dict}
_TAKES = {"TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3, "APPEND": 1, "SETITEM": 2}


class Refused(Exception):
    """Why a checkpoint will not be read, as the end of a sentence that starts with its name."""


@dataclass(frozen=True)
class Global:
    name: str


class Call(dict):
    """A call that the pickle asked for. The items are those that it went on to set."""

    def __init__(self, function: Global, arguments: tuple) -> None:
        self.name = function.name.rpartition(".")[2]
        self.arguments = arguments
        self.state: Any = None


def read_pickle(stream: Any, storages: dict[str, Call] | None = None) -> Any:
    """The next pickle in a stream. `storages` collects those that PyTorch keeps outside it."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[int, Any] = {}

    def take(name: str) -> list[Any]:
        start = len(stack) - _TAKES[name] if name in _TAKES else marks.pop()
        taken, stack[start:] = stack[start:], []
        return taken

    argument: Any
    for count, (operation, argument, _) in enumerate(pickletools.genops(stream)):
        if count > MAX_OPERATIONS:
            raise Refused("holds far more objects than a StyleGAN2 checkpoint does")
        match name := operation.name:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case _ if name in _LITERALS:
                stack.append(argument)
            case _ if name in _CONSTANTS:
                stack.append(_CONSTANTS[name])
            case _ if name in _EMPTY:
                stack.append(_EMPTY[name]())
            case "MARK":
                marks.append(len(stack))
            case "MEMOIZE" | "BINPUT" | "LONG_BINPUT":
                memo[len(memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(take(name)))
            case "APPEND" | "APPENDS" | "ADDITEMS":
                items = take(name)
                stack[-1].extend(items)
            case "SETITEM" | "SETITEMS":
                items = take(name)
                pairs = zip(items[::2], items[1::2], strict=True)
                # Only names are ever looked up, and hashing a nest of tuples can take for ever.
                stack[-1].update(pair for pair in pairs if isinstance(pair[0], str))
            case "GLOBAL" | "INST":
                stack.append(_allowed(argument.split(" ")))
            case "STACK_GLOBAL":
                stack.append(_allowed(take("TUPLE2")))
            case "REDUCE" | "NEWOBJ":
                stack.append(Call(*take("TUPLE2")))
            case "BUILD":
                state = stack.pop()
                stack[-1].state = state
            case "BINPERSID" if storages is not None:
                _, kind, key, *_ = expect(stack.pop(), tuple)
                stack.append(storages.setdefault(expect(key, str), Call(kind, ())))
            case _:
                raise Refused(f"uses the pickle operation {name}, which no checkpoint needs")
    return stack.pop()


def expect(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"a {type(value).__name__} stands where a {kind.__name__} belongs")
    return value


def _allowed(parts: list[str]) -> Global:
    name = ".".join(parts)
    if name not in GLOBALS:
        raise Refused(
            f"names {name[:100]!r}, which no StyleGAN2 generator needs. Nothing in it was run"
        )
    return Global(name)
