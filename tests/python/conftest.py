import json
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def root():
    return Path(__file__).parents[2]


@pytest.fixture
def binary(root):
    return root / "target/release/radlabel"


@pytest.fixture
def label(binary):
    """Runs `radlabel label`, and gives the lines of JSONL on its standard output."""

    def run(*args, status=0):
        done = subprocess.run([binary, "label", *args], capture_output=True, check=False)
        assert done.returncode == status, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run
