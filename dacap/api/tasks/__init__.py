"""The API of a shared task: the organiser's calls, and each team's."""
