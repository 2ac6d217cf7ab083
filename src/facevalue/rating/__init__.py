"""`rate`: from photos to a table of perceived traits."""
