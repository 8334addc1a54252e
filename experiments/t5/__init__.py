"""The bundled T5 adapter's data and recipe."""
