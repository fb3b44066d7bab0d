"""Who enters a tournament: finding, reading and identifying entries."""
