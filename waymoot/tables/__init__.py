"""The five tables as files."""
