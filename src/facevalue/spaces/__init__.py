"""Spaces in which a face is a point and a trait is a direction."""

from typing import TYPE_CHECKING, Any

from facevalue.files import StrPath

if TYPE_CHECKING:
    from facevalue.spaces.protocol import FaceSpace


def load_space(checkpoint: StrPath | None = None, **options: Any) -> "FaceSpace[Any]":
    """The morph space, or StyleGAN2's W if a checkpoint (a file, or `"ffhq"`) is named.

    The options are `stylegan.load_space`'s; None leaves one at its default.
    """
    options = {name: value for name, value in options.items() if value is not None}
    if checkpoint is None:
        from facevalue.spaces.morph.space import MorphSpace

        return MorphSpace()
    from facevalue.spaces import stylegan

    return stylegan.load_space(checkpoint, **options)
