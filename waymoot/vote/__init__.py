"""CorAg's vote: the course of a request, the Borda count, the voters' weights, and the answer."""
