"""Calls a project's functions for cbc, and says what they did. src/checks/behaviour/ is the other end."""
