"""The records in a Parquet file."""

from pathlib import Path

from captioning import limits
from captioning.errors import UserError
from captioning.formats.files.tables import Aliases, Table, find_columns
from captioning.formats.files.text import signature_of
from captioning.formats.records.paths import Record, Records

BATCH_ROWS = 1000
ROW_BYTES = 200  # what a row takes in memory, however little it holds


def is_parquet(path: Path) -> bool:
    return signature_of(path) == b"PAR1"


def parquet_records(path: Path) -> Records:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    rows: list[Record] = []
    try:
        with ParquetFile(path) as file:
            # Datasets on Hugging Face may hold the videos themselves, as bytes.
            columns = [
                column.path
                for column in file.schema
                if column.physical_type != "BYTE_ARRAY" or column.logical_type.type != "NONE"
            ]
            size = file.metadata.num_rows * ROW_BYTES
            for batch in file.iter_batches(BATCH_ROWS, columns=columns):
                size += batch.nbytes
                limits.check_size(path.name, size, limits.TEXT_BYTES)
                for values in batch.to_pylist():
                    rows.append(Record(f"{path.name}, row {len(rows) + 1}", values))
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise UserError(f"{path.name} cannot be read as Parquet: {error}") from error
    return Records(rows)


def parquet_table(path: Path, aliases: Aliases) -> Table:
    """The file as a spreadsheet would show it, under a header and with null and NaN blank."""
    records = [record.values for record in parquet_records(path).rows]
    if not records:
        raise UserError(f"{path.name} is empty.")
    header = list(records[0])
    rows = [header] + [["" if v is None or v != v else str(v) for v in r.values()] for r in records]
    return Table(path.name, header, find_columns(header, aliases), len(header), 1, rows.__iter__)
