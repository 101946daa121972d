"""Curve arithmetic on many lanes in step, under programs that the host schedules."""
