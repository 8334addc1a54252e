"""The paper's model: Marian's `s2s`."""
