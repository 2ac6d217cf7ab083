"""The cartoon artist. Lengths are in head sizes, with y downwards, on level points."""
