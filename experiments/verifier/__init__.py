"""The data and the recipe of the learned verifier."""
