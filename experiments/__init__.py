"""The study's runner and notebooks, the recipes of the shipped models, benchmarks, and current results."""
