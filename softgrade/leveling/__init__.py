"""From sentences to checked rewrites."""
