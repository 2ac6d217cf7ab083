"""Statistics over plain arrays: ridge, reliability and factors."""
