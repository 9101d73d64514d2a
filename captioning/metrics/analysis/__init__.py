"""What scores show: intervals, paired tests, correlation with people, and tables."""
