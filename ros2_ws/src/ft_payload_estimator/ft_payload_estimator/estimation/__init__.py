"""The wrench model, its fit, intervals and diagnosis."""
