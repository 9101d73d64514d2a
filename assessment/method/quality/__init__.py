"""Quality control: which assessors are kept, and why."""
