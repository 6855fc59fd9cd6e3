"""Sends chat requests to engines and servers, with retries."""
