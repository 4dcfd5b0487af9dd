"""The wire: SPADE agents on a real XMPP server, their messages, and the Prosody server itself."""
