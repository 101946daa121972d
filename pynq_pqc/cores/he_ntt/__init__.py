"""The NTT multiplier for any modulus up to 2^64. Its driver is ``HEMultiplier``."""
