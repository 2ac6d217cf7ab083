"""StyleGAN2's W as a face space: Peterson et al.'s own method, on plain PyTorch.

Only `generator`, `perceptual`, `inversion`, `samples` and `space` need PyTorch.
"""

import os
from typing import TYPE_CHECKING, Any

from facevalue.errors import import_extra
from facevalue.files import StrPath

if TYPE_CHECKING:
    from facevalue.spaces.stylegan.space import StyleSpace


def load_space(checkpoint: StrPath, **options: Any) -> "StyleSpace":
    """The space of a checkpoint file, or of `"ffhq"`. None leaves one of `Options` as it is."""
    # PyTorch's threads would spin while they wait, which triples a frame's time on busy cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    import_extra("torch", "stylegan")
    from facevalue.spaces.stylegan.space import Options, open_space

    given = {name: value for name, value in options.items() if value is not None}
    return open_space(checkpoint, Options(**given))
