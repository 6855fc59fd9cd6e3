"""What every layer shares: options, records, errors, the registry of models, and helpers for boxes and text."""
