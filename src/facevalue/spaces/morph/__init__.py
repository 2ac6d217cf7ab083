"""The default face space: a morphable model that reshapes and repaints a photo's own pixels."""
