"""The ML-KEM core."""
