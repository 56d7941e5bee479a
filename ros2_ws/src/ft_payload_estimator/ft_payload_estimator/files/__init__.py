"""Reading and writing: calibrations, samples, bags, exports and the report."""
