"""Keeps an engine loaded between tasks: starts it, supervises it and offers it as a server."""
