"""From a photo to the impressions that it makes."""
