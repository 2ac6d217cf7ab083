"""The three published layouts of a generator, each converted to that of NVIDIA's ADA code.

The averaged generator is always the one taken.
"""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from facevalue.spaces.stylegan.arrays import to_array
from facevalue.spaces.stylegan.pickles import Call, Refused, expect

Tensors = dict[str, np.ndarray]

_MAX_MODULES = 1000
_BLUR = np.outer([1, 3, 3, 1], [1, 3, 3, 1]) / 64
# Options that change the arithmetic but no tensor's shape, and the values that are implemented.
_TF_OPTIONS = {
    "architecture": "skip",
    "label_size": 0,
    "mapping_lrmul": 0.01,
    "mapping_nonlinearity": "lrelu",
    "nonlinearity": "lrelu",
    "normalize_latents": True,
    "resample_kernel": [1, 3, 3, 1],
}
_ADA_OPTIONS = {"architecture": "skip", "c_dim": 0, "use_noise": True}


def other_architecture(reason: str) -> Refused:
    return Refused(
        f"is not a StyleGAN2 generator of the kind that facevalue runs ({reason}); "
        "it runs the unconditional 'skip' architecture, such as config-f"
    )


def layers(resolution: int) -> Iterator[tuple[int, str]]:
    """The size and the name of each synthesis layer, in the order in which they run."""
    for size in (2**power for power in range(2, resolution.bit_length())):
        yield from ((size, name) for name in ("conv0", "conv1", "torgb")[size == 4 :])


def convert(contents: Any) -> tuple[Tensors, float | None]:
    """A file's tensors under their ADA names, and the limit that its activations are clamped to."""
    if isinstance(contents, dict) and "G_ema" in contents:
        return _from_ada(contents["G_ema"])
    if isinstance(contents, dict) and "g_ema" in contents:
        return _from_rosinality(contents), None
    network = contents[-1] if isinstance(contents, tuple | list) and contents else contents
    if isinstance(network, Call) and network.name == "Network":
        return _from_tf(network.state)
    raise other_architecture("it holds no Gs, G_ema or g_ema")


def _from_ada(generator: Call) -> tuple[Tensors, float | None]:
    tensors, clamps = {}, set()
    modules = [("", generator)]
    for prefix, module in modules:  # which grows as it is walked
        if len(modules) > _MAX_MODULES or len(prefix) > 200:
            raise other_architecture("it has too many layers")
        state = module.arguments[0]["state"]
        is_mapping = prefix.startswith("mapping.fc")
        activation = "linear" if prefix.endswith("affine.") else "lrelu"
        options = {"activation": activation, "bias_gain": 0.01 if is_mapping else 1}
        _check_options(state, _ADA_OPTIONS | options)
        if "conv_clamp" in state:
            clamps.add(_clamp(state["conv_clamp"]))
        for name, tensor in (*state["_parameters"].items(), *state["_buffers"].items()):
            if name == "resample_filter":
                _check_blur(to_array(tensor))
            elif tensor is not None:
                tensors[prefix + name] = to_array(tensor)
        children = state["_modules"].items()
        modules += [(f"{prefix}{name}.", child) for name, child in children if child is not None]
        if len(tensors) > _MAX_MODULES:
            raise other_architecture("it has too many tensors")
    if len(clamps) > 1:
        raise other_architecture("its layers are clamped differently")
    return tensors, clamps.pop() if clamps else None


def _from_tf(network: dict[str, Any]) -> tuple[Tensors, float | None]:
    parts = network.get("components", {})
    if not {"mapping", "synthesis"} <= expect(parts, dict).keys():
        raise other_architecture("it has no mapping and synthesis networks")
    found = _Found()
    states = {"": network, **{f"{name}/": parts[name].state for name in ("mapping", "synthesis")}}
    for prefix, state in states.items():
        _check_options(state["static_kwargs"], _TF_OPTIONS)
        found.update((prefix + name, value) for name, value in state["variables"][:_MAX_MODULES])

    tensors = {"mapping.w_avg": found.array("dlatent_avg")}
    for i in found.count("mapping/Dense{}/weight"):
        tensors[f"mapping.fc{i}.weight"] = found.array(f"mapping/Dense{i}/weight").T
        tensors[f"mapping.fc{i}.bias"] = found.array(f"mapping/Dense{i}/bias")
    tensors["synthesis.b4.const"] = found.array("synthesis/4x4/Const/const")[0]
    noises = itertools.count()
    for size, layer in layers(found.resolution("synthesis/noise{}")):
        own = {"conv0": "Conv0_up", "conv1": "Conv1" if size > 4 else "Conv", "torgb": "ToRGB"}
        old, new = f"synthesis/{size}x{size}/{own[layer]}", f"synthesis.b{size}.{layer}"
        weight = found.array(f"{old}/weight").transpose(3, 2, 0, 1)
        tensors[f"{new}.weight"] = weight[:, :, ::-1, ::-1] if layer == "conv0" else weight
        tensors[f"{new}.affine.weight"] = found.array(f"{old}/mod_weight").T
        tensors[f"{new}.affine.bias"] = found.array(f"{old}/mod_bias") + 1
        tensors[f"{new}.bias"] = found.array(f"{old}/bias")
        if layer != "torgb":
            tensors[f"{new}.noise_strength"] = found.array(f"{old}/noise_strength")
            tensors[f"{new}.noise_const"] = found.array(f"synthesis/noise{next(noises)}")[0, 0]
    found.pop("lod", None)
    found.check_used()
    return tensors, _clamp(parts["synthesis"].state["static_kwargs"].get("conv_clamp"))


def _from_rosinality(contents: dict[str, Any]) -> Tensors:
    found = _Found(expect(contents["g_ema"], dict))
    if "latent_avg" not in contents:
        raise other_architecture("it has no latent_avg, as conversions of NVIDIA's files do")
    tensors = {"mapping.w_avg": to_array(contents["latent_avg"])}
    for i in found.count("style.{}.weight", start=1):
        tensors[f"mapping.fc{i - 1}.weight"] = found.array(f"style.{i}.weight")
        tensors[f"mapping.fc{i - 1}.bias"] = found.array(f"style.{i}.bias")
    tensors["synthesis.b4.const"] = found.array("input.input")[0]
    noises = itertools.count()
    for size, layer in layers(found.resolution("noises.noise_{}")):
        new = f"synthesis.b{size}.{layer}"
        if layer == "torgb":
            old = "to_rgb1" if size == 4 else f"to_rgbs.{size.bit_length() - 4}"
            tensors[f"{new}.bias"] = found.array(f"{old}.bias").ravel()
        else:
            old = f"convs.{noise - 1}" if (noise := next(noises)) else "conv1"
            tensors[f"{new}.bias"] = found.array(f"{old}.activate.bias")
            tensors[f"{new}.noise_strength"] = found.array(f"{old}.noise.weight").reshape(())
            tensors[f"{new}.noise_const"] = found.array(f"noises.noise_{noise}")[0, 0]
        tensors[f"{new}.weight"] = found.array(f"{old}.conv.weight")[0]
        tensors[f"{new}.affine.weight"] = found.array(f"{old}.conv.modulation.weight")
        tensors[f"{new}.affine.bias"] = found.array(f"{old}.conv.modulation.bias")
    for name in [name for name in found if name.endswith(".kernel")]:
        _check_blur(found.array(name) / 4)
    found.check_used()
    return tensors


class _Found(dict[str, Call]):
    """A file's tensors under its own names. Each is taken out as it is used."""

    def array(self, name: str) -> np.ndarray:
        if name not in self:
            raise other_architecture(f"it has no {name}")
        return to_array(self.pop(name))

    def count(self, pattern: str, start: int = 0) -> list[int]:
        numbers = range(start, 32)
        return list(itertools.takewhile(lambda i: pattern.format(i) in self, numbers))

    def resolution(self, noise_pattern: str) -> int:
        """There is one noise map at 4 pixels, and two at each doubling."""
        return 4 << len(self.count(noise_pattern)) // 2

    def check_used(self) -> None:
        if self:
            raise other_architecture(f"it also has {next(iter(self))[:100]!r}")


def _check_options(options: Mapping[str, Any], implemented: Mapping[str, Any]) -> None:
    for name, value in implemented.items():
        given = options.get(name, value)
        if given is not None and (list(given) if isinstance(given, tuple) else given) != value:
            raise other_architecture(f"its {name} is not {value}")


def _check_blur(kernel: np.ndarray) -> None:
    if kernel.shape != _BLUR.shape or not np.allclose(kernel, _BLUR):
        raise other_architecture("its resampling filter is not [1, 3, 3, 1]")


def _clamp(limit: Any) -> float | None:
    if limit is not None and not (isinstance(limit, int | float) and limit > 0):
        raise ValueError("its conv_clamp is no positive number")
    return limit and float(limit)
