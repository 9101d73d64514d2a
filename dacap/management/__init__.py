"""The command line. Each command checks its input and calls one function."""
