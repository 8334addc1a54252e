"""Sample PDFs, the passages in them, and the script that made them."""
