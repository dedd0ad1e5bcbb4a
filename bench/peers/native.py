"""ONNX Runtime on one thread. It answers each line of JSON on standard input with one on standard output.

{"texts": [...]} gives each text's token ids. {"model", "batches"} gives the milliseconds that the bare encoder took.
"""

import functools
import json
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

FOLDER = Path(sys.argv[1])


@functools.cache
def session(model: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    return onnxruntime.InferenceSession(FOLDER / f"{model}.onnx", options, ["CPUExecutionProvider"])


def tokenise(texts: list[str]) -> list[list[int]]:
    tokenizer = Tokenizer.from_file(str(FOLDER / "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, Truncation(512)
    compiled = tokenizer.compile()
    return [list(compiled.encode(text).ids) for text in texts]


def encode(model: str, batches: list[dict]) -> float:
    encoder = session(model)
    types = {given.name: np.int64 if "64" in given.type else np.int32 for given in encoder.get_inputs()}
    feeds = [{name: np.array(batch[name], kind) for name, kind in types.items()} for batch in batches]
    encoder.run(None, feeds[-1])
    start = time.perf_counter()
    for feed in feeds:
        encoder.run(None, feed)
    return 1000 * (time.perf_counter() - start)


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(tokenise(**request) if "texts" in request else encode(**request)), flush=True)
