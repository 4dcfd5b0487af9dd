"""Experiments: how well the society, its agents and other recommenders find rows that were held out."""
