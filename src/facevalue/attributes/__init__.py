"""Vernon et al.: a photo as 179 points, the points as 65 attributes, and those as a cartoon."""
