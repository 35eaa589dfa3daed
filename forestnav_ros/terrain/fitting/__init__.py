"""Learns terrain models. Only `forestnav terrain fit` imports this, and with it scikit-learn and hmmlearn."""
