"""Where a group should go: each member's ranking and vetoes, and the negotiation of their delegates."""
