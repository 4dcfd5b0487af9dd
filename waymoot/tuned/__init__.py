"""How each of the five proposers ranks under the `tuned` method. Start at `blend.py`."""
