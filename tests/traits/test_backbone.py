from functools import partial

import numpy as np
import pytest

from facevalue import FacevalueError, load_model
from facevalue.photos.align import align_face
from facevalue.photos.find import choose_face
from facevalue.photos.read import read_photo
from facevalue.traits import graph, tokens
from facevalue.traits.backbone import LAYERS, _graph_file, _load_arrays, load_backbone
from facevalue.traits.weights import load_weights


@pytest.fixture(scope="module")
def faces(examples):
    photos = map(read_photo, examples)
    return [align_face(photo.pixels, choose_face(photo), tokens.SIZE) for photo in photos]


def rest_the_others(kept, resting, _, inputs):
    activity = inputs[0].new_tensor(resting).expand_as(inputs[0]).clone()
    activity[..., kept.tolist()] = inputs[0][..., kept.tolist()]
    return activity


def test_the_graph_computes_what_transformers_does(faces):
    import torch
    from transformers import SiglipVisionConfig, SiglipVisionModel

    model = SiglipVisionModel(SiglipVisionConfig()).eval()
    tower = getattr(model, "vision_model", model)
    tower.load_state_dict({name: torch.tensor(array) for name, array in load_weights().items()})
    expected, measured = [], _load_arrays(LAYERS)
    with torch.inference_mode():
        pixels = torch.tensor(faces[0]).permute(2, 0, 1)[None] / 127.5 - 1
        hidden = tower.embeddings(pixels)[:, tokens.KEPT]
        for number, block in enumerate(tower.encoder.layers):
            if (kept := measured.get(f"{number}.neurons")) is not None:
                rest = partial(rest_the_others, kept, measured[f"{number}.resting"])
                block.mlp.fc2.register_forward_pre_hook(rest)
            hidden = block(hidden, None)
            if number in graph.TAPS:
                normed = torch.nn.functional.layer_norm(hidden[0], (768,), eps=1e-6)
                expected.append((tokens.POOLING @ normed.numpy()).ravel())
        expected.append(tower.head(tower.post_layernorm(hidden))[0].numpy())
    assert load_backbone("fp32").pooled(faces[0]) == pytest.approx(
        np.concatenate(expected), abs=2e-3
    )


def test_int8_rates_as_fp32_does(faces):
    model = load_model()
    quick, exact = (model.predict([*map(load_backbone(each), faces)]) for each in ("int8", "fp32"))
    assert (np.abs(quick - exact) / model.sd).mean() < 0.05


def test_no_product_can_overflow_on_a_cpu_without_vnni():
    import onnx

    constants = onnx.load(_graph_file("int8")).graph.initializer
    weights = [onnx.numpy_helper.to_array(c) for c in constants if c.data_type == c.INT8]
    assert len(weights) == 4 * graph.BLOCKS
    assert 2 * 255 * max(int(np.abs(each).max()) for each in weights) < 2**15


@pytest.mark.parametrize(
    ("content", "message"), [(None, "does not exist"), (b"x", "another model")]
)
def test_a_wrong_backbone_folder_is_refused(tmp_path, monkeypatch, content, message):
    monkeypatch.setenv("FACEVALUE_BACKBONE", str(tmp_path))
    if content:
        (tmp_path / "model.safetensors").write_bytes(content)
    with pytest.raises(FacevalueError, match=message):
        load_weights()
