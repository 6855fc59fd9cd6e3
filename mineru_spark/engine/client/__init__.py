"""Asking an engine: endpoints and retries."""
