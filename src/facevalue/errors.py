"""The errors that a user can put right. Each says what is wrong, where, and what to do."""

import importlib
from types import ModuleType


class FacevalueError(Exception):
    """The job could not be done with these inputs. The command line exits with status 1."""


class UsageError(FacevalueError, ValueError):
    """The call itself is wrong, such as an unknown trait. The command line exits with status 2."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a library that comes with an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise FacevalueError(
            f"this needs the '{extra}' extra ({error.name} is not installed); "
            f'in your clone of facevalue, run: pip install ".[{extra}]"'
        ) from error
