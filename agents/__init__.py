"""Who speaks: each agent joins behaviours to a skill."""
