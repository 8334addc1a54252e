"""Sentences, words, readability and vocabularies. No JAX."""
