"""Verifiers say whether a rewrite keeps its source's meaning. They know nothing of who wrote it."""
