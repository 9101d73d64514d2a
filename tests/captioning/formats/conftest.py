import csv
import gzip
import io
import json

import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text, bytes or JSON data under a name, and give its path."""

    def save(name, content, encoding="utf-8"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def workbook(saved):
    def save(**sheets):
        from openpyxl import Workbook

        book = Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(data := io.BytesIO())
        return saved("book.xlsx", data.getvalue())

    return save


def delimited(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.fixture(
    params=["jsonl", "json", "csv", "excel csv", "unicode text", "xlsx", "parquet", "gzip"]
)
def resaved(request, saved, workbook):
    """Save records in each of the ways that programs, people and spreadsheets do."""

    def save(records):
        lines = "".join(json.dumps(record) + "\r\n" for record in records)
        cells = [[str(v) if isinstance(v, list | dict) else v for v in r.values()] for r in records]
        rows = [list(records[0]), *cells]
        match request.param:
            case "jsonl":
                return saved("run.jsonl", lines, "utf-8-sig")
            case "gzip":
                return saved("run.jsonl.gz", gzip.compress(lines.encode()))
            case "json":
                return saved("run.json", json.dumps(records, indent=2))
            case "csv":
                return saved("run.csv", delimited(rows, ","))
            case "excel csv":
                return saved("run.csv", delimited([["My run"], [], *rows, ["", ""]], ";"), "cp1252")
            case "unicode text":
                return saved("run.txt", delimited(rows, "\t"), "utf-16")
            case "xlsx":
                path = workbook(run=rows)
                return path.replace(path.with_name("run.xlsx"))
        import pyarrow.parquet

        path = saved("run.parquet", b"")
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)
        return path

    return save
