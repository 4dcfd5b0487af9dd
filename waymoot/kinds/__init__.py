"""Common sense about places, as two tables: the kinds of place, and what else people wish for.

Both are model-labelled. `table` and `wishes` read them, and `words` has the form in which words are compared.
"""
