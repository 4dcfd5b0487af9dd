"""SPADE behaviours for FIPA's protocols, presence and upkeep. They know nothing of places, and suit any agent."""
