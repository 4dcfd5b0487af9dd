"""Understanding what a person types, with no model and no network.

`phrases` finds the words of the tables of common sense, and `names` the names of places. `understanding` chooses
between those readings, and `moments` turns words for a time into one.
"""
