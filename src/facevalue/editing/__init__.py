"""Moving a face along traits, by the amount asked for, in any face space."""
