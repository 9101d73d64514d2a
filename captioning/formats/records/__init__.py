"""One rule for every file of captions: find the records, then the fields."""
