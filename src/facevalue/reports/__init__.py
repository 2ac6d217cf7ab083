"""Self-contained HTML reports, and the reproductions of the two papers."""
