#!/usr/bin/env bash
# Checks target/release/radlabel against other programs' files, and the Spark recipe against a plain run.
# It needs Python 3.11 and Java 17 or later, and installs the rest in target/python. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."

[ -x target/python/bin/pip ] || python3 -m venv target/python
export PATH="$PWD/target/python/bin:$PATH" PYTHONDONTWRITEBYTECODE=1
pip install --quiet --disable-pip-version-check -r tests/python/requirements.txt
ruff format --no-cache --check --line-length 120 bench recipes tests/python
ruff check --no-cache --line-length 120 bench recipes tests/python
pytest -q -p no:cacheprovider tests/python "$@"
