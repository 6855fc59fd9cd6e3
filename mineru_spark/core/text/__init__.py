"""Helpers for plain and styled text."""
