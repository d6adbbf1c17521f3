"""Whole-process comparisons of the agent with C2 and with other ways to get SIMD."""
