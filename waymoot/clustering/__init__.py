"""Clustering as in ica-fcm: place features, the imperialist competitive algorithm, then fuzzy c-means."""
