"""SARI, BLEU, MPMI and the report that joins them."""
