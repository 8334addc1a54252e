"""Documents to segments and back. No JAX."""
