"""The records in a Parquet file."""

from pathlib import Path

from captioning import limits
from captioning.errors import UserError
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
