import pickle
import zlib
from typing import IO, Any

from django.core.cache.backends.filebased import FileBasedCache

from captioning import limits
from captioning.support.cache import prune_cache


class UncompressedCache(FileBasedCache):
    """Compressing a large result would take a fifth of its page's time."""

    def set(self, *arguments: Any, **options: Any) -> None:
        # Each finished HIT leaves a result behind, and a web server may have no worker to tidy.
        prune_cache(limits.CACHE_BYTES)
        super().set(*arguments, **options)

    def _write_content(self, file: IO[bytes], timeout: float | None, value: object) -> None:
        pickle.dump(self.get_backend_timeout(timeout), file, pickle.HIGHEST_PROTOCOL)
        file.write(zlib.compress(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), level=0))
