"""What settings and weights are learned from: the replay of past requests, and the fit."""
