"""Experiments on teams whose true tastes are known. Tests run them small, and benchmarks at full size."""
