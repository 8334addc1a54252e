"""The paper's study: a plan in TOML → runs → each run's measures → tables and figures."""
