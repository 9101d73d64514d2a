"""Laying out HITs: which captions and controls each one holds, and in what order."""
