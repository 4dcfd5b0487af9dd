"""How people reach the society."""
