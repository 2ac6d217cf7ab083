import numpy as np
import pytest
import torch
from stylegan_support import random_tensors, reference_synthesis

from facevalue.spaces.stylegan import generator as module
from facevalue.spaces.stylegan.checkpoint import Weights, read_weights
from facevalue.spaces.stylegan.generator import Generator, to_pixels


def test_nvidias_outputs_are_reproduced(tiny):
    expected = np.load(tiny.with_name("tiny-expected.npz"))
    generator = Generator(read_weights(tiny))

    def agrees(tensor, name, tolerance=1e-4):
        np.testing.assert_allclose(tensor.detach().cpu(), expected[name], atol=tolerance, rtol=0)

    z = generator.draw(range(4))
    agrees(z, "z", 0)
    agrees(generator.mapping(z, 0.75, cutoff=4), "w_psi075_cutoff4")
    for psi, name in [(1, "psi1"), (0.75, "psi075")]:
        agrees(ws := generator.mapping(z, psi), f"w_{name}")
        for noise in ("const", "none"):
            agrees(generator.synthesis(ws, noise), f"img_{name}_{noise}")

    wplus = torch.tensor(expected["wplus"], device=generator.device, requires_grad=True)
    agrees(image := generator.synthesis(wplus), "img_wplus_const")
    (image.cpu() - torch.tensor(expected["img_psi1_const"][0])).square().mean().backward()
    agrees(wplus.grad, "grad_wplus", 1e-6)


@pytest.mark.parametrize("clamp", [None, 1.5])
def test_strips_give_the_image_and_the_gradient_of_the_plain_formulas(clamp, monkeypatch):
    monkeypatch.setattr(module, "_STRIP_BYTES", 0)
    tensors = random_tensors(512, channels=lambda size: 3)
    generator = Generator(Weights(tensors, 512, clamp, ""), "cpu")
    ws = torch.randn(1, 16, 16, generator=torch.Generator().manual_seed(0), requires_grad=True)
    images = generator.synthesis(ws), reference_synthesis(tensors, ws, clamp)
    torch.testing.assert_close(*images, atol=1e-4, rtol=0)
    gradients = [torch.autograd.grad(image.square().mean(), ws)[0] for image in images]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-3)


def test_random_noise_is_settled_by_its_seed(faceless):
    generator = Generator(read_weights(faceless))
    ws = generator.mapping(generator.draw([0]))
    first, again, other = (generator.synthesis(ws, "random", seed) for seed in (1, 1, 2))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_pixels_are_rounded_as_nvidias_are():
    image = torch.tensor([-2.0, -1, 0, 0.5, 1, 2]).expand(1, 3, 1, 6)
    assert to_pixels(image)[0, 0, :, 0].tolist() == [0, 0, 128, 191, 255, 255]
