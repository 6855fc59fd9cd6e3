"""Trains the layout's judge: `python -m training.layout CORPUS`."""
