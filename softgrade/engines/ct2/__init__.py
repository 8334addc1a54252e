"""The engine for T5 on a CPU: the model is converted once, cached, and run by CTranslate2. Nothing here needs JAX."""
