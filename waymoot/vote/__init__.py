"""CorAg's vote: the Borda count, what each ballot weighs, and the answer."""
