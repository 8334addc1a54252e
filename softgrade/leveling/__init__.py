"""From a document to a `Draft`: candidates, verdicts, and one choice for each sentence and grade. No JAX."""
