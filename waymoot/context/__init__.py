"""What ContextAg adds to a request or a check-in: the words for its time and, where it may ask, the weather."""
