"""For tests and benchmarks: a slow, obvious StyleGAN2, and networks made up on the spot."""

import math

import numpy as np
import torch
from torch.nn import functional as F

BLUR = torch.outer(torch.tensor([1.0, 3, 3, 1]), torch.tensor([1.0, 3, 3, 1])) / 64


def reference_synthesis(tensors, ws, clamp=None):
    """The published formulas, one operation each, with the stored noise."""
    t = {name: torch.as_tensor(array) for name, array in tensors.items()}

    def limit(x):
        return x if clamp is None else x.clamp(-clamp, clamp)

    def style(p, w):
        return w @ t[f"{p}.affine.weight"].T / math.sqrt(w.shape[1]) + t[f"{p}.affine.bias"]

    def conv(p, x, w, up=False):
        s, weight = style(p, w), t[f"{p}.weight"] / math.sqrt(9 * x.shape[1])
        d = 1 / torch.sqrt(
            (weight[None] * s[:, None, :, None, None]).square().sum((2, 3, 4)) + 1e-8
        )
        x = x * s[:, :, None, None]
        if up:
            y = F.conv_transpose2d(x, weight.transpose(0, 1), stride=2)
            y = F.conv2d(y, (4 * BLUR).repeat(len(weight), 1, 1, 1), padding=1, groups=len(weight))
        else:
            y = F.conv2d(x, weight, padding=1)
        noise = t[f"{p}.noise_strength"] * t[f"{p}.noise_const"]
        y = y * d[:, :, None, None] + noise + t[f"{p}.bias"][:, None, None]
        return limit(math.sqrt(2) * F.leaky_relu(y, 0.2))

    def to_rgb(p, x, w):
        weight = t[f"{p}.weight"] / math.sqrt(x.shape[1])
        return limit(F.conv2d(x * style(p, w)[:, :, None, None], weight, t[f"{p}.bias"]))

    x = conv("synthesis.b4.conv1", t["synthesis.b4.const"][None], ws[:, 0])
    image = to_rgb("synthesis.b4.torgb", x, ws[:, 1])
    for k in range(3, ws.shape[1] // 2 + 2):
        block = f"synthesis.b{2**k}"
        x = conv(f"{block}.conv0", x, ws[:, 2 * k - 5], up=True)
        x = conv(f"{block}.conv1", x, ws[:, 2 * k - 4])
        image = F.conv_transpose2d(image, (4 * BLUR).repeat(3, 1, 1, 1), None, 2, 1, groups=3)
        image = image + to_rgb(f"{block}.torgb", x, ws[:, 2 * k - 3])
    return image


def random_tensors(resolution=32, width=16, channels=lambda size: 8, mapping=2, seed=0):
    """A network under the ADA names."""
    rng = np.random.default_rng(seed)

    def normal(*shape, scale=1):
        return np.asarray(scale * rng.standard_normal(shape, np.float32), np.float32)

    t = {"mapping.w_avg": normal(width, scale=0.1), "synthesis.b4.const": normal(channels(4), 4, 4)}
    for i in range(mapping):
        t[f"mapping.fc{i}.weight"] = normal(width, width, scale=100)
        t[f"mapping.fc{i}.bias"] = normal(width)
    wide = channels(4)
    for size in (2**k for k in range(2, resolution.bit_length())):
        for name in ("conv0", "conv1", "torgb")[size == 4 :]:
            p, is_rgb = f"synthesis.b{size}.{name}", name == "torgb"
            out, kernel = (3, 1) if is_rgb else (channels(size), 3)
            t[f"{p}.weight"] = normal(out, wide, kernel, kernel, scale=0.1 if is_rgb else 1)
            t[f"{p}.bias"] = normal(out, scale=0.1)
            t[f"{p}.affine.weight"] = normal(wide, width)
            t[f"{p}.affine.bias"] = np.ones(wide, np.float32)
            if not is_rgb:
                t[f"{p}.noise_strength"] = normal(scale=0.1)
                t[f"{p}.noise_const"] = normal(size, size)
                wide = out
    return t


def config_f_tensors():
    """A random network of the shapes of NVIDIA's FFHQ generator."""
    return random_tensors(1024, 512, lambda size: min(32768 // size, 512), mapping=8)


def face_tensors(face, seed=0):
    """A network that draws one face (RGB pixels, a power of two wide) in changing lights.

    The face is its last noise map, which the last layer passes to the image in grey.
    """
    size = len(face)
    t = random_tensors(size, seed=seed)
    for name in t:
        if name.endswith("torgb.weight"):
            t[name] *= 0.15
    last = f"synthesis.b{size}"
    t[f"{last}.conv1.noise_const"] = face.mean(axis=2, dtype=np.float32) / 127.5
    t[f"{last}.conv1.noise_strength"] = np.array(100, np.float32)
    t[f"{last}.torgb.weight"][:] = np.array([1.1, 0.9, 0.8])[:, None, None, None] / 400
    t[f"{last}.torgb.affine.weight"] *= 0.2
    t[f"{last}.torgb.bias"][:] = -1
    return t


def save_rosinality(tensors, path, **options):
    """Write a network as rosinality's converter does."""
    state, noise = {}, 0
    for name, array in tensors.items():
        _, module, *rest = name.split(".")
        value, leaf = torch.as_tensor(array), ".".join(rest[1:])
        if module.startswith("fc"):
            state[f"style.{int(module[2:]) + 1}.{rest[0]}"] = value
        elif rest == ["const"]:
            state["input.input"] = value[None]
        elif module != "w_avg":
            k = int(module[1:]).bit_length() - 1
            if rest[0] == "torgb":
                p = "to_rgb1" if k == 2 else f"to_rgbs.{k - 3}"
            else:
                noise = 2 * k - 5 + (rest[0] == "conv1")
                p = "conv1" if k == 2 else f"convs.{noise - 1}"
            is_rgb = rest[0] == "torgb"
            key, shape = {
                "weight": (f"{p}.conv.weight", (1, *value.shape)),
                "bias": (f"{p}.bias", (1, 3, 1, 1)) if is_rgb else (f"{p}.activate.bias", (-1,)),
                "affine.weight": (f"{p}.conv.modulation.weight", value.shape),
                "affine.bias": (f"{p}.conv.modulation.bias", value.shape),
                "noise_strength": (f"{p}.noise.weight", (1,)),
                "noise_const": (f"noises.noise_{noise}", (1, 1, *value.shape)),
            }[leaf]
            state[key] = value.reshape(shape)
    average = torch.as_tensor(tensors["mapping.w_avg"])
    torch.save({"g_ema": state, "latent_avg": average}, path, **options)
    return path
