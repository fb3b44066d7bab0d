"""Making a body of a humanoid as it is published. `conversion` has the steps in order."""
