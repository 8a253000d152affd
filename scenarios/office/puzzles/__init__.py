"""The searches with one right answer that the hardest office tasks end in."""
