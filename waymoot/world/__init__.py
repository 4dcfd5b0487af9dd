"""The world outside the store: position, time, opening hours and weather."""
