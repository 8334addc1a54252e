"""Flan-T5, with LoRA."""
