#!/usr/bin/env bash
# Lints the project's Python, and checks target/release/radlabel against other programs' files.
# With the argument `spark` it checks the Spark recipe instead, which also needs Java 17 or later.
# It needs Python 3.11 or later, and installs the rest in target/python.
set -euo pipefail
cd "$(dirname "$0")/../.."

[ -x target/python/bin/pip ] || python3 -m venv target/python
export PATH="$PWD/target/python/bin:$PATH" PYTHONDONTWRITEBYTECODE=1
install() { pip install --quiet --disable-pip-version-check -r "tests/python/$1"; }

install requirements.txt
if [ "${1:-}" = spark ]; then
  install requirements-spark.txt
  exec pytest -q -p no:cacheprovider tests/python/test_spark.py
fi
ruff format --no-cache --check --line-length 120 bench recipes tests/python
ruff check --no-cache --line-length 120 bench recipes tests/python
mypy --cache-dir target/python/mypy --disallow-untyped-defs --ignore-missing-imports --no-site-packages bench recipes
pytest -q -p no:cacheprovider tests/python/test_other_programs.py
