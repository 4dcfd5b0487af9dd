"""Check-ins from geotagged photos, and context from their pictures. `network`, `models` and `training` need torch."""
