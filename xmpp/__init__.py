"""The wire: connections, stanzas and the Prosody server. Every remedy for SPADE and Prosody lives here."""
