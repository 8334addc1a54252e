"""Pairs made by rule from parsed sentences. They teach a small model more syntax than the starter corpus holds."""
