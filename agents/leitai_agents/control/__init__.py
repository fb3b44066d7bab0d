"""The control step, and the kinds of plan that it follows."""
