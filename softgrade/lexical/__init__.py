"""The paper's idea: counts, the weight table and the weighted loss."""
