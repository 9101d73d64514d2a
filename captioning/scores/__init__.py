"""Metric scores in the database: those that dacap computed, and those that were imported."""
