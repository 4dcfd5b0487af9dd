"""What settings and weights are learned from: the replay of past requests, its segments, and the softmax fit."""
