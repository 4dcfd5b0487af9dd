"""How a conversation goes. Nothing here knows about places."""
