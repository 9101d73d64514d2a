"""Paying people: approving a platform's submissions, and the list of whom to pay."""
