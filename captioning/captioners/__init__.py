"""Stored captioners: a dataset's features and training sets, training, and generating captions."""
