"""The pages of a shared task: the organiser's, each team's, and the public leaderboard."""
