"""Reading what users give, and writing what they ask for."""
