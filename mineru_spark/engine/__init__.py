"""Running a model: the chat client, the engine that stays loaded on each device, and its back ends."""
