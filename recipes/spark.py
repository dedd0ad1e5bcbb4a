"""Labels a Parquet table of reports with Spark, by piping each partition through radlabel.

spark-submit recipes/spark.py reports.parquet labelled.parquet
"""

import argparse
import shlex

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

FINDINGS = "array<struct<name: string, status: string, score: double>>"
SEGMENTS = f"""array<struct<start: int, end: int, text: string, labels: array<string>, findings: {FINDINGS},
    side: string, size: string, change: string>>"""
ENTITIES = "array<struct<start: int, end: int, type: string, text: string>>"
RESULT = f"""text string, labels array<string>, findings {FINDINGS}, segments {SEGMENTS}, entities {ENTITIES},
    out_of_scope string, model string, error string"""


def label(reports: DataFrame, radlabel: str = "radlabel", model: str = "chest") -> DataFrame:
    """Gives a row for each row of `id` and `text`. A report that cannot be read has its cause in `error`."""
    # Spark runs a task on each core, so each takes one thread. Status 1 means only that some row has an error.
    command = shlex.join([radlabel, "label", "--input-format=jsonl", "--format=jsonl", "--threads=1", "--model", model])
    command = shlex.join(["sh", "-c", f"{command} || test $? = 1"])
    lines = reports.select(F.to_json(F.struct("id", "text"), {"ignoreNullFields": "false"})).rdd.map(lambda row: row[0])
    schema = f"id {reports.schema['id'].dataType.simpleString()}, {RESULT}"
    return reports.sparkSession.read.json(lines.pipe(command, checkCode=True), schema=schema, mode="FAILFAST")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("input")
    parser.add_argument("output")
    parser.add_argument("--id-column", default="id")
    parser.add_argument("--text-column", default="text")
    parser.add_argument("--radlabel", default="radlabel", help="the binary's path on each executor")
    parser.add_argument("--model", default="chest")
    args = parser.parse_args()

    spark = SparkSession.builder.appName("radlabel").getOrCreate()
    table = spark.read.parquet(args.input)
    reports = table.select(table[args.id_column].alias("id"), table[args.text_column].alias("text"))
    # Text packs so well that Spark would give a million reports to one task.
    reports = reports.repartition(4 * spark.sparkContext.defaultParallelism)
    label(reports, args.radlabel, args.model).write.parquet(args.output)


if __name__ == "__main__":
    main()
