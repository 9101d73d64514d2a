"""The name by which version 0.1.0's settings chose their cache. It is now Django's own."""

from django.core.cache.backends.filebased import FileBasedCache

UncompressedCache = FileBasedCache
