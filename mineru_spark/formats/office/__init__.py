"""What the readers of Office files share. Such files need no model, and their blocks have no boxes."""
