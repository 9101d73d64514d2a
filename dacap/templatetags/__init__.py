"""Tags and filters for the researchers' pages."""
