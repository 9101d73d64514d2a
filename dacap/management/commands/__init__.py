"""A file for each command, as Django finds them."""
