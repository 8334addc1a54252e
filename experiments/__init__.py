"""Recipes of the shipped models, and their current results."""
