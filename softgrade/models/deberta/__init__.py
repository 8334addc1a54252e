"""The verifier's model: DeBERTa-v3 (He et al., 2021) with an adapter that finds faults of meaning."""
