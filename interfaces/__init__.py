"""The command line, the processes that it starts, and the web server."""
