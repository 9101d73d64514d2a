"""What any part may need: cache, progress, storage, subprocesses and terminal tables."""
