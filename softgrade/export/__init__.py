"""A draft as a file: one module for each format."""
