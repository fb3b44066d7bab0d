"""The kd-tree sequential Monte Carlo optimiser. It knows nothing of fighting."""
