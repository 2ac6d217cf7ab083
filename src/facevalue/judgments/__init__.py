"""People's ratings of faces: reading them from any layout, and summarising them."""
