"""Which poses to visit, where the arm reaches them, and in what order."""
