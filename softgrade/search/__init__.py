"""Beam search over any model's step function."""
