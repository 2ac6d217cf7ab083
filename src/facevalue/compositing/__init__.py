"""Aligning, averaging and morphing photos of faces."""
