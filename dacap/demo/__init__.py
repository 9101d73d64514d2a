"""The demo: drawn clips, and a study of them with simulated assessors."""
