"""Chatting with a person: what their words ask for, what is remembered of the chat, and the wording of replies."""
