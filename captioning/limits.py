"""The most that dacap takes in. Each limit is far above real use; past it, input is refused."""

from captioning.errors import UserError

MEGABYTE = 2**20
GIGABYTE = 2**30

UPLOAD_BYTES = 8 * GIGABYTE
UPLOAD_FILES = 5_000
STRANGER_BYTES = MEGABYTE  # a request from anyone who is not signed in
TEXT_BYTES = 512 * MEGABYTE  # a table, JSON or text file, once unpacked
ZIP_ENTRIES = 200_000
ZIP_UNPACKED_BYTES = 64 * GIGABYTE
ZIP_RATIO = 200  # videos hardly shrink in a zip, and text about tenfold
CAPTION_LENGTH = 10_000
ID_LENGTH = 200
URL_LENGTH = 2_000
JSON_DEPTH = 32
TABLE_COLUMNS = 5_000

REQUESTS_PER_MINUTE = 6_000  # from one address
SILENT_SECONDS = 120  # in the midst of a request
SIGN_IN_MINUTES = 15
SIGN_IN_TRIES_PER_NAME = 10
SIGN_IN_TRIES_PER_ADDRESS = 50

# Of what can be worked out again. Past these, the oldest is removed.
CACHE_BYTES = 256 * MEGABYTE
STORED_SCORE_BYTES = 256 * MEGABYTE
ANSWER_BYTES = GIGABYTE  # some were paid for

# The most video sent in answer to an open range. The player asks for more as it needs it.
PIECE_BYTES = 2 * MEGABYTE


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        shown = f"{limit // GIGABYTE} GB" if limit >= GIGABYTE else f"{limit // MEGABYTE} MB"
        raise UserError(f"{name} holds more than {shown}, which is the limit. Split it up.")
