"""Understanding what a person types, with no model and no network.

`phrases` finds the words of the tables of common sense, and `names` the names of places. `understanding` chooses
between those readings. `conditions` turns phrases into filters, and `moments` into a time.
"""
