"""Writes the int8 encoders that radlabel is timed against into a folder: `python models.py FOLDER`."""

import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

MINILM = "Xenova/all-MiniLM-L6-v2"
INPUTS = ["input_ids", "token_type_ids", "attention_mask"]
HEADS = 12
FUSED = {"Attention", "BiasGelu", "EmbedLayerNormalization", "SkipLayerNormalization"}
MICROSOFT = helper.make_opsetid("com.microsoft", 1)


def random_bert(layers: int, width: int, feed_forward: int, fused: bool) -> onnx.ModelProto:
    """BERT with seeded random weights, as their values do not change the time.

    With `fused` it is as ONNX Runtime's optimiser leaves an export. Without, its layers are in standard operators, and
    the session fuses what it will. Which is faster depends on the processor.
    """
    random = np.random.default_rng(1)
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def constant(values: ArrayLike) -> str:
        constants.append(numpy_helper.from_array(np.asarray(values), f"constant{len(constants)}"))
        return constants[-1].name

    def weight(*shape: int, mean: float = 0.0) -> str:
        return constant(mean + 0.02 * random.standard_normal(shape, np.float32))

    def node(operator: str, *inputs: str, more_outputs: Sequence[str] = (), **attributes: object) -> str:
        name, domain = f"node{len(nodes)}", MICROSOFT.domain if operator in FUSED else ""
        nodes.append(helper.make_node(operator, inputs, [name, *more_outputs], name, domain=domain, **attributes))
        return name

    def norm() -> tuple[str, str]:
        return weight(width, mean=1.0), weight(width)

    def linear(x: str, inputs: int, outputs: int) -> str:
        return node("Add", node("MatMul", x, weight(inputs, outputs)), weight(outputs))

    def attend(x: str) -> str:
        if fused:
            return node("Attention", x, weight(width, 3 * width), weight(3 * width), "mask", num_heads=HEADS)
        parts = [node("Reshape", linear(x, width, width), constant([0, 0, HEADS, -1])) for _ in range(3)]
        orders = [0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]
        query, key, value = (node("Transpose", part, perm=order) for part, order in zip(parts, orders, strict=True))
        logits = node("Mul", node("MatMul", query, key), constant(np.float32((width / HEADS) ** -0.5)))
        context = node("MatMul", node("Softmax", node("Add", logits, padding)), value)
        return node("Reshape", node("Transpose", context, perm=orders[0]), constant([0, 0, width]))

    def project_and_norm(x: str, inputs: int, residual: str) -> str:
        if fused:
            product = node("MatMul", x, weight(inputs, width))
            return node("SkipLayerNormalization", product, residual, *norm(), weight(width))
        return node("LayerNormalization", node("Add", linear(x, inputs, width), residual), *norm())

    tables = [weight(rows, width) for rows in (30522, 512, 2)]
    x = node("EmbedLayerNormalization", *INPUTS[:2], *tables, *norm(), INPUTS[2], more_outputs=["mask"])
    if not fused:
        padding = node("Gather", constant(np.float32([-1e4, 0])), node("Unsqueeze", INPUTS[2], constant([1, 2])))
    for _ in range(layers):
        x = project_and_norm(attend(x), width, x)
        hidden = node("BiasGelu", node("MatMul", x, weight(width, feed_forward)), weight(feed_forward))
        x = project_and_norm(hidden, feed_forward, x)

    inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, ["batch", "length"]) for name in INPUTS]
    output = helper.make_tensor_value_info(x, TensorProto.FLOAT, ["batch", "length", width])
    opsets = [helper.make_opsetid("", 17), MICROSOFT]
    graph = helper.make_graph(nodes, "bert", inputs, [output], constants)
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def quantise(model: onnx.ModelProto, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, f"{folder}/f32.onnx")
        options = {"DefaultTensorType": TensorProto.FLOAT}
        quantize_dynamic(
            f"{folder}/f32.onnx", path, op_types_to_quantize=["MatMul", "Attention"], extra_options=options
        )


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(hf_hub_download(MINILM, "tokenizer.json"), folder / "tokenizer.json")
    shutil.copyfile(hf_hub_download(MINILM, "onnx/model_quantized.onnx"), folder / "minilm-plain.onnx")
    minilm = optimize_model(hf_hub_download(MINILM, "onnx/model.onnx"), "bert", HEADS, 384, opt_level=0)
    minilm.model.opset_import.append(MICROSOFT)
    quantise(minilm.model, folder / "minilm-fused.onnx")
    for name, shape in {"our-size": (3, 384, 512), "bert-base": (12, 768, 3072)}.items():
        for form in ("plain", "fused"):
            quantise(random_bert(*shape, fused=form == "fused"), folder / f"{name}-{form}.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
