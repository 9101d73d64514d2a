"""Collecting ratings: admitting people, offering HITs, what they show, saving, and verdicts."""
