"""What the page draws beneath the places: streets, water, the coast, parks and their names."""
