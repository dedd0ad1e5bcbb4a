"""The Spark recipe gives what one plain run gives."""

import os
import subprocess

import pandas
import pyarrow.parquet

TEXTS = ["Small left effusion.\r\nNo pneumothorax.", "🫁 Heart enlarged, café.", "", None, 'A "line"\u2028in situ.']


def without_nulls(value):
    if isinstance(value, dict):
        return {name: without_nulls(field) for name, field in value.items() if field is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def test_spark_agrees_with_a_plain_run(tmp_path, root, binary, label):
    texts = TEXTS * 8 + ["too long " * 200_000]
    reports = pandas.DataFrame({"id": [f"{number:03}" for number in range(len(texts))], "text": texts})
    reports.to_parquet(tmp_path / "in.parquet")
    reports.to_json(tmp_path / "in.jsonl", orient="records", lines=True)

    local = ["--master", "local[2]", "--conf", "spark.ui.enabled=false"]
    command = ["spark-submit", *local, root / "recipes/spark.py", "in.parquet", "out.parquet", "--radlabel", binary]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1"}, check=True)

    *rows, refused = without_nulls(pyarrow.parquet.read_table(tmp_path / "out.parquet").sort_by("id").to_pylist())
    *plain, _ = label(tmp_path / "in.jsonl", "--format", "jsonl", status=1)
    assert [{**row, "format_version": 1} for row in rows] == plain
    assert refused["id"] == "040" and "limit" in refused["error"]
