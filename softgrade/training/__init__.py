"""The pure step, the loop around it, checkpoints and devices."""
