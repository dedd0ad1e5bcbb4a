"""Files that other programs make are read, and other programs read ours."""

import base64
import datetime

import openpyxl
import pandas
import pydicom
import pytest
from fhir.resources.bundle import Bundle
from fhir.resources.diagnosticreport import DiagnosticReport
from hl7apy.core import Message
from pydicom import uid

FINDINGS, IMPRESSION = (
    "Semi-erect chest at 30°. Heart & lungs are normal, with a small left pleural effusion.",
    "No pneumothorax.",
)
TEXT = f"FINDINGS: {FINDINGS}\nIMPRESSION: {IMPRESSION}"


@pytest.fixture
def check(label):
    def run(path):
        [report] = label(path, "--format", "jsonl")
        assert (report["id"], report["text"]) == ("007", TEXT)
        return report

    return run


def test_openpyxl(tmp_path, check):
    book = openpyxl.Workbook()
    for row in [["Chest reports"], [], ["Accession", "Date", "Findings", "Impression"]]:
        book.active.append(row)
    book.active.append(["007", datetime.date(2024, 3, 1), FINDINGS, IMPRESSION])
    book.save(tmp_path / "a.xlsx")
    assert check(tmp_path / "a.xlsx")["Date"] == "2024-03-01"


@pytest.mark.parametrize(
    "name, write",
    [
        ("a.csv.gz", lambda table, path: table.to_csv(path)),
        ("a.txt", lambda table, path: table.to_csv(path, sep="\t", encoding="utf-16")),
        ("a.xlsx", lambda table, path: table.to_excel(path)),
        ("a.json", lambda table, path: table.to_json(path, orient="records", indent=2)),
    ],
)
def test_pandas(tmp_path, check, name, write):
    write(pandas.DataFrame({"study_id": ["007"], "report": [TEXT]}), tmp_path / name)
    check(tmp_path / name)


def dataset(**fields):
    made = pydicom.Dataset()
    made.update(fields)
    return made


def item(kind, name, relation="CONTAINS", **fields):
    code = dataset(CodeValue="1", CodingSchemeDesignator="DCM", CodeMeaning=name)
    return dataset(RelationshipType=relation, ValueType=kind, ConceptNameCodeSequence=[code], **fields)


@pytest.mark.parametrize("character_set", ["ISO_IR 100", "ISO_IR 192"])
@pytest.mark.parametrize("syntax", uid.UncompressedTransferSyntaxes)
def test_pydicom(tmp_path, check, syntax, character_set):
    report = dataset(SpecificCharacterSet=character_set, AccessionNumber="007", ValueType="CONTAINER")
    report.SOPClassUID, report.SOPInstanceUID = uid.BasicTextSRStorage, "1.2.3"
    report.ContentSequence = [
        item("TEXT", "Person Observer's Organization Name", "HAS OBS CONTEXT", TextValue="A hospital"),
        item("CONTAINER", "Findings", ContentSequence=[item("TEXT", "Finding", TextValue=FINDINGS)]),
        item("TEXT", "Impression", TextValue=IMPRESSION),
    ]
    report["ContentSequence"].is_undefined_length = character_set == "ISO_IR 100"
    report.file_meta = pydicom.dataset.FileMetaDataset()
    report.file_meta.TransferSyntaxUID = syntax
    pydicom.dcmwrite(tmp_path / "IM1", report, enforce_file_format=True)
    check(tmp_path / "IM1")


def test_fhir_resources(tmp_path, check):
    form = {"contentType": "text/plain; charset=utf-8", "data": base64.b64encode(TEXT.encode())}
    report = DiagnosticReport(id="007", status="final", code={"text": "Chest"}, presentedForm=[form])
    bundle = Bundle(type="collection", entry=[{"resource": {"resourceType": "Patient"}}, {"resource": report}])
    for name, text in [("a.ndjson", report.model_dump_json()), ("a.json", bundle.model_dump_json(indent=2))]:
        (tmp_path / name).write_text(text, encoding="utf-8")
        check(tmp_path / name)


def test_hl7apy(tmp_path, check):
    message = Message("ORU_R01", version="2.5")
    message.add_segment("OBR").obr_3 = "007"
    for line in TEXT.replace("&", "\\T\\").splitlines():
        result = message.add_segment("OBX")
        result.obx_2, result.obx_5 = "TX", line
    (tmp_path / "a.hl7").write_text(message.to_mllp(), encoding="utf-8", newline="")
    check(tmp_path / "a.hl7")


def test_pandas_and_openpyxl_read_ours(tmp_path, label):
    source = pandas.DataFrame({"id": ["007", "008"], "text": [TEXT, "🫁 Clear."], "remark": ["=1+1", 'a;"b"']})
    source.to_csv(tmp_path / "in.csv", index=False)
    for name in ["out.csv", "out.xlsx", "out.jsonl"]:
        label(tmp_path / "in.csv", "-o", tmp_path / name)
    csv, xlsx = pandas.read_csv(tmp_path / "out.csv", dtype=str), pandas.read_excel(tmp_path / "out.xlsx", dtype=str)
    for table in [xlsx, pandas.read_json(tmp_path / "out.jsonl", lines=True, dtype=False)]:
        assert table[source.columns].values.tolist() == source.values.tolist()
    assert csv.remark.tolist() == ["'=1+1", 'a;"b"']
    assert csv.drop(columns="remark").fillna("").equals(xlsx.drop(columns="remark").fillna(""))
    assert csv.pleural_effusion[0] == "present"
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["C2"].data_type == "s"


def test_a_script_for_chexbert_runs_unchanged(tmp_path, label):
    pandas.DataFrame({"Report Impression": [TEXT, None, IMPRESSION]}).to_csv(tmp_path / "in.csv", index=False)
    label("-d", tmp_path / "in.csv", "-o", tmp_path)
    table = pandas.read_csv(tmp_path / "labeled_reports.csv")
    assert set(table.dtypes.iloc[1:].astype(str)) == {"float64"}
    values = table[["Pleural Effusion", "Pneumothorax", "No Finding"]].fillna(9).values.tolist()
    assert values == [[1, 0, 9], [9, 9, 9], [9, 0, 1]]
