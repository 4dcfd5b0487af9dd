"""The machinery that the agents share."""
