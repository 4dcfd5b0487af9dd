"""The agents' machinery: what they all share, and the behaviours that their `setup` adds."""
