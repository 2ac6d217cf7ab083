"""Photos: collect, read, find faces, align, write."""
