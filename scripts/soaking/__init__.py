"""Checks that take too long for CI, or that measure time."""
