"""Measuring checked leveling on passages that people wrote: the grades reached, and the meaning kept."""
