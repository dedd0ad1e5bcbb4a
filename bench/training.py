"""Training speed against PyTorch in f32: the same network, batches of the same lengths, and the same cores.

    micromamba create -y -p target/peers/torch -c conda-forge pytorch-cpu
    target/peers/torch/bin/python bench/training.py [--steps N] [--rounds N] [--short]

PyTorch is spared what radlabel's time includes: augmenting and tokenising, the CRF and the averaging of weights.
"""

import argparse
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

ROOT = Path(__file__).parent.parent
BINARY = os.environ.get("RADLABEL", ROOT / "target/release/radlabel")
ENCODER = tomllib.loads((ROOT / "crates/train/configs/chest.toml").read_text())["encoder"]
THREADS = os.cpu_count()
WIDTH, HEADS, LSTM_WIDTH, WINDOW, BATCH_WORDS, DROPOUT = 384, 12, 64, 160, 1024, 0.1
TABLE_ROWS = ENCODER["vocabulary"] + ENCODER["trigrams"] + WINDOW
# About as many as the chest model has.
SCORES = 80
# A row sums its word's pieces, its trigrams, two layouts and a position.
PARTS = 9


class Group(NamedTuple):
    """Reports of about one length. Only attention and the LSTM see them padded."""

    rows: torch.Tensor
    mask: torch.Tensor


def padded(x: torch.Tensor, groups: list[Group], read: Callable[..., torch.Tensor]) -> torch.Tensor:
    """Gives `read` each group's rows, padded, and joins its answers without their padding."""
    parts = x.split([int(group.mask.sum()) for group in groups])
    answers = []
    for part, (rows, mask) in zip(parts, groups, strict=True):
        answer = read(part.index_select(0, rows.flatten()).unflatten(0, mask.shape), mask)
        answers.append(answer.flatten(0, 1).index_select(0, mask.flatten().nonzero()[:, 0]))
    return torch.cat(answers)


def attend(qkv: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    parts = qkv.unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
    return functional.scaled_dot_product_attention(*parts, mask[:, None, None]).transpose(1, 2).flatten(2)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv, self.attended = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, ENCODER["feed_forward"]), nn.Linear(ENCODER["feed_forward"], WIDTH)
        self.attention_norm, self.output_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, x: torch.Tensor, groups: list[Group]) -> torch.Tensor:
        context = padded(self.qkv(x), groups, attend)
        x = self.attention_norm(x + functional.dropout(self.attended(context), DROPOUT))
        return self.output_norm(x + functional.dropout(self.down(functional.gelu(self.up(x))), DROPOUT))


class Network(nn.Module):
    def __init__(self, sparse: bool) -> None:
        super().__init__()
        self.table, self.norm = nn.EmbeddingBag(TABLE_ROWS, WIDTH, mode="sum", sparse=sparse), nn.LayerNorm(WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in ENCODER["layers"])
        self.lstm = nn.LSTM(WIDTH, LSTM_WIDTH, batch_first=True, bidirectional=True)
        self.scores = nn.Linear(WIDTH + 2 * LSTM_WIDTH, SCORES)

    def forward(self, ids: torch.Tensor, groups: list[Group]) -> torch.Tensor:
        x = functional.dropout(self.norm(self.table(ids)), DROPOUT)
        for layer in self.layers:
            x = layer(x, groups)
        # Unpacked, which is PyTorch's fast path, although the backward LSTM then reads padding.
        states = padded(x, groups, lambda x, _: self.lstm(x)[0])
        return self.scores(functional.dropout(torch.cat([x, states], 1), DROPOUT))


def report_lengths() -> list[int]:
    """The words of each report of the corpus, as radlabel counts them."""
    source = "".join(path.read_text() for path in sorted((ROOT / "crates/train/corpus/chest").glob("*.txt")))
    reports = re.split(r"(?m)^### .*\n", re.sub(r"\{|\|[^{}]*\}", "", source))
    return [min(words, WINDOW) for report in reports if (words := len(re.findall(r"[^\W\d]+|\d+|(\S)\1*", report)))]


Batch = tuple[torch.Tensor, list[Group], torch.Tensor]


def draw_batch(lengths: list[int], count: int) -> Batch:
    """A step's rows end to end, their reports in `count` groups by length, and their targets."""
    words: list[int] = []
    while sum(words) < BATCH_WORDS:
        words.append(random.choice(lengths))
    groups = []
    for sizes in torch.tensor(sorted(words)).add(2).chunk(count):
        places = torch.arange(sizes.max())
        mask = places < sizes[:, None]
        groups.append(Group(((sizes.cumsum(0) - sizes)[:, None] + places) * mask, mask))
    rows = sum(words) + 2 * len(words)
    # Skewed as words are, so that a sparse update touches few rows.
    return (TABLE_ROWS ** torch.rand(rows, PARTS)).long() - 1, groups, torch.randint(SCORES, (rows,))


def pytorch_rate(lengths: list[int], steps: int, sparse: bool, groups: int) -> float:
    network = Network(sparse)
    dense = [weight for weight in network.parameters() if not (sparse and weight is network.table.weight)]
    optimisers = [torch.optim.AdamW(dense, 3e-4, fused=True)]
    if sparse:
        optimisers.append(torch.optim.SparseAdam([network.table.weight]))

    def step(batch: Batch) -> int:
        ids, by_length, targets = batch
        functional.cross_entropy(network(ids, by_length), targets).backward()
        nn.utils.clip_grad_norm_(dense, 1.0, foreach=True)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        return len(targets)

    warm_up, *batches = [draw_batch(lengths, groups) for _ in range(steps + 1)]
    step(warm_up)
    start = time.perf_counter()
    return sum(map(step, batches)) / (time.perf_counter() - start)


def radlabel_rate(steps: int, precision: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.toml")
        config.write_text(f'preset = "chest"\n[training]\nprecision = "{precision}"\n')
        flags = ["--config", config, "--steps", steps, "--threads", THREADS, "--device", "cpu"]
        run = subprocess.run(
            [BINARY, "train", *map(str, flags), "-o", f"{folder}/out.gguf"], capture_output=True, check=False
        )
        if run.returncode:
            raise SystemExit(run.stderr.decode())
        return json.loads(Path(folder, "out.gguf.metrics.jsonl").read_text().splitlines()[-1])["rows_per_second"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--short", action="store_true", help="one round of a few steps")
    flags = parser.parse_args()
    steps, rounds = (6, 1) if flags.short else (flags.steps, flags.rounds)
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(THREADS)
    torch.set_flush_denormal(True)
    lengths = report_lengths()

    settings = itertools.product([False, True], [1, 2, 4])
    sparse, groups = max(settings, key=lambda setting: pytorch_rate(lengths, max(steps // 6, 1), *setting))
    peer = f"PyTorch {torch.__version__}, f32 ({'sparse' if sparse else 'dense'} embedding, {groups} groups by length)"
    trainers = {
        peer: lambda: pytorch_rate(lengths, steps, sparse, groups),
        'radlabel, `precision = "f32"`': lambda: radlabel_rate(steps, "f32"),
        'radlabel, `precision = "mixed"` (the default)': lambda: radlabel_rate(steps, "mixed"),
    }
    runs = [{name: rate() for name, rate in trainers.items()} for _ in range(rounds)]
    print(f"| trainer, on {THREADS} threads | rows/s | against PyTorch (range) |\n| --- | --- | --- |")
    for name in trainers:
        rate, ratios = statistics.median(run[name] for run in runs), [run[name] / run[peer] for run in runs]
        print(f"| {name} | {rate:.0f} | {statistics.median(ratios):.2f}× ({min(ratios):.2f}–{max(ratios):.2f}) |")


if __name__ == "__main__":
    main()
