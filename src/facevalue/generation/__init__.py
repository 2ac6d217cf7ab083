"""New faces, at chosen levels of any traits, in any face space."""
