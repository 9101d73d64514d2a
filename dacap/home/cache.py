import pickle
import zlib
from typing import IO

from django.core.cache.backends.filebased import FileBasedCache


class UncompressedCache(FileBasedCache):
    """Compressing a large result would take a fifth of its page's time."""

    def _write_content(self, file: IO[bytes], timeout: float | None, value: object) -> None:
        pickle.dump(self.get_backend_timeout(timeout), file, pickle.HIGHEST_PROTOCOL)
        file.write(zlib.compress(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), level=0))
