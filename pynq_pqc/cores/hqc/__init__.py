"""Core ``hqc``: the whole of HQC on chip."""
