"""Finding out what wins: tuning, ablations and reports."""
