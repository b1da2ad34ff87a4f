"""The ways in: how people and agents reach the memory."""
