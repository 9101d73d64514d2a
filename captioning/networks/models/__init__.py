"""The networks themselves, the batches that they read, and decoding with them."""
