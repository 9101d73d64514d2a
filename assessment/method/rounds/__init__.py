"""Studies that stop once the answer is known, and systems that join them late."""
