"""SigLIP 2's vision tower as an ONNX graph, in 8-bit integers or in fp32.

The graph takes one face, so no rating depends on another face in the batch.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from facevalue.traits.tokens import GRID, IS_REGISTER, KEPT, PATCH, POOLING, SIZE

Arrays = Mapping[str, np.ndarray]
Layer = tuple[np.ndarray, np.ndarray]  # weight [out, in] and bias

WIDTH, HEADS, BLOCKS = 768, 12, 12
TAPS = (9, 10, 11)  # the blocks whose tokens become features

# Weights keep to 7 bits: without VNNI, a CPU adds pairs of products in 16 bits, which 8-bit
# weights would overflow, and the same face would be rated differently there.
_LARGEST_WEIGHT = 63
_SMOOTHING = 0.7  # how much of the inputs' range moves into the weights (Xiao et al., 2023)
_RUNTIME = "com.microsoft"


def build_graph(
    weights: Arrays, measured: Arrays, *, int8: bool, probe: bool = False
) -> onnx.ModelProto:
    """From `pixels` [224, 224, 3] to `pooled`: the tokens' means and the tower's own output.

    `measured` describes each large layer's input on faces: its mean and reach, and which neurons
    matter. With `probe`, the fp32 graph also gives those inputs, so that they can be measured.
    """
    tower = _Tower(weights, measured, int8, probe)
    tokens, states = tower.embed("pixels"), []
    for block in range(BLOCKS):
        tokens = tower.block(tokens, block)
        if block in TAPS:
            states.append(tower.op("MatMul", POOLING, tower.norm(tokens, _IDENTITY)))
    flat = [tower.reshape(part, -1) for part in (*states, tower.attention_pool(tokens))]
    tower.output(tower.op("Concat", *flat, axis=0), "pooled")

    pixels = helper.make_tensor_value_info("pixels", onnx.TensorProto.UINT8, [SIZE, SIZE, 3])
    graph = helper.make_graph(tower.nodes, "backbone", [pixels], tower.outputs, tower.constants)
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)


_IDENTITY = (np.ones(WIDTH), np.zeros(WIDTH))


class _Tower:
    """Collects nodes. Methods take and give the names of tensors; tokens are [1, tokens, 768]."""

    def __init__(self, weights: Arrays, measured: Arrays, int8: bool, probe: bool) -> None:
        self.weights, self.measured, self.int8, self.probe = weights, measured, int8, probe
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []

    def embed(self, pixels: str) -> str:
        weight, bias = self.layer("embeddings.patch_embedding")
        weight = weight.transpose(0, 2, 3, 1).reshape(WIDTH, -1)
        rows = self.reshape(pixels, GRID, PATCH, GRID, PATCH * 3)
        patches = self.reshape(self.op("Transpose", rows, perm=[0, 2, 1, 3]), 1, GRID * GRID, -1)
        kept = self.op("Cast", self.op("Gather", patches, KEPT, axis=1), to=onnx.TensorProto.FLOAT)
        position = self.weights["embeddings.position_embedding.weight"][KEPT]
        return self.dense(kept, (weight / 127.5, bias + position - weight.sum(axis=1)))  # to ±1

    def block(self, tokens: str, number: int) -> str:
        at = f"encoder.layers.{number}."
        three = [self.layer(f"{at}self_attn.{part}_proj") for part in "qkv"]
        joined = np.vstack([w for w, _ in three]), np.hstack([b for _, b in three])
        qkv = self.linear(tokens, joined, f"{number}.qkv", self.layer(at + "layer_norm1"))
        split = [qkv + part for part in "qkv"]
        self.nodes.append(helper.make_node("Split", [qkv], split, axis=2, num_outputs=3))
        mixed = self.op("MultiHeadAttention", *split, num_heads=HEADS, domain=_RUNTIME)
        mixed = self.linear(mixed, self.layer(at + "self_attn.out_proj"), f"{number}.out")
        tokens = self.op("Add", tokens, mixed)

        up, down = self.layer(at + "mlp.fc1"), self.layer(at + "mlp.fc2")
        if (kept := self.measured.get(f"{number}.neurons")) is not None:
            # Most late neurons answer to things that are not faces, and rest at a constant.
            resting = self.measured[f"{number}.resting"]
            up, down = (up[0][kept], up[1][kept]), (down[0][:, kept], down[1] + down[0] @ resting)
        hidden = self.gelu(self.linear(tokens, up, f"{number}.fc1", self.layer(at + "layer_norm2")))
        return self.op("Add", tokens, self.linear(hidden, down, f"{number}.fc2"))

    def attention_pool(self, tokens: str) -> str:
        """The tower's own output. Its one query is fixed, so it folds into the keys' weights."""
        tokens = self.norm(tokens, self.layer("post_layernorm"))
        to_query, to_key, to_value = np.split(self.weights["head.attention.in_proj_weight"], 3)
        query_bias, _, value_bias = np.split(self.weights["head.attention.in_proj_bias"], 3)
        query = (to_query @ self.weights["head.probe"].ravel() + query_bias).reshape(HEADS, -1)
        keys = np.einsum("hd,hde->eh", query, to_key.reshape(HEADS, -1, WIDTH))
        scores = self.op("MatMul", tokens, keys / np.sqrt(WIDTH / HEADS))
        attention = self.op("Softmax", self.op("Transpose", scores, perm=[0, 2, 1]))
        attended = self.reshape(self.op("MatMul", attention, tokens), HEADS, 1, WIDTH)
        values = self.op("MatMul", attended, to_value.reshape(HEADS, -1, WIDTH).swapaxes(1, 2))
        weight, bias = self.layer("head.attention.out_proj")
        pooled = self.dense(self.reshape(values, 1, WIDTH), (weight, bias + weight @ value_bias))
        hidden = self.norm(pooled, self.layer("head.layernorm"))
        hidden = self.gelu(self.dense(hidden, self.layer("head.mlp.fc1")))
        return self.op("Add", pooled, self.dense(hidden, self.layer("head.mlp.fc2")))

    def linear(self, x: str, layer: Layer, name: str, norm: Layer | None = None) -> str:
        """One of a block's four large products, after a layer norm if one is given."""
        if not self.int8:
            x = self.norm(x, norm) if norm else x
            if self.probe:
                self.output(x, name)
            return self.dense(x, layer)

        weight, bias = layer
        mean, reach = self.measured[f"{name}.mean"], self.measured[f"{name}.reach"]
        reach = np.maximum(reach, np.median(reach))
        smooth = reach**_SMOOTHING / np.abs(weight).max(axis=0).clip(1e-5) ** (1 - _SMOOTHING)
        step = np.abs(weight * smooth).max(axis=1) / _LARGEST_WEIGHT
        rounded = np.rint(weight * smooth / step[:, None])
        # The mean input passes through the exact weights, which takes the bias out of the rounding.
        bias = bias + weight.astype(float) @ mean
        if norm:
            x = self.norm(x, (norm[0] / smooth, (norm[1] - mean) / smooth))
        else:
            x = self.op("Mul", x, 1 / smooth)
            bias = bias - step * (rounded.astype(float) @ (mean / smooth))

        def product(x: str, *rest: str | np.ndarray) -> str:
            integers = rounded.T.astype(np.int8)
            return self.op("DynamicQuantizeMatMul", x, integers, step, *rest, domain=_RUNTIME)

        if (peaks := self.measured.get(f"{name}.registers")) is None:
            return product(x, "", bias)
        # All tokens share one 8-bit scale, so the registers are turned down to the others' range.
        gain = np.ones((len(KEPT), 1))
        gain[IS_REGISTER, 0] = ((peaks / smooth).max(axis=1) / (reach / smooth).max()).clip(1)
        return self.op("Add", self.op("Mul", product(self.op("Mul", x, 1 / gain)), gain), bias)

    def dense(self, x: str, layer: Layer) -> str:
        return self.op("Add", self.op("MatMul", x, layer[0].T), layer[1])

    def norm(self, x: str, layer: Layer) -> str:
        return self.op("LayerNormalization", x, *layer, epsilon=1e-6)

    def gelu(self, x: str) -> str:
        return self.op("FastGelu", x, domain=_RUNTIME)

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape, np.int64))

    def layer(self, name: str) -> Layer:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, array: np.ndarray) -> str:
        array = np.ascontiguousarray(array, np.float32 if array.dtype.kind == "f" else None)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def output(self, x: str, name: str) -> None:
        self.nodes.append(helper.make_node("Identity", [x], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
