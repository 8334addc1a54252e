"""Engines write candidate rewrites. They know nothing of checks or documents."""
