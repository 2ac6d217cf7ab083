"""Spaces in which a face is a point and a trait is a direction."""

from typing import TYPE_CHECKING, Any

from facevalue.files import StrPath

if TYPE_CHECKING:
    from facevalue.spaces.protocol import FaceSpace


def load_space(checkpoint: StrPath | None = None, *, psi: float = 0.75) -> "FaceSpace[Any]":
    """The morph space, or StyleGAN2's W if a checkpoint (a file, or `"ffhq"`) is named."""
    if checkpoint is None:
        from facevalue.spaces.morph.space import MorphSpace

        return MorphSpace()
    from facevalue.spaces import stylegan

    return stylegan.load_space(checkpoint, psi=psi)
