"""Footwork: a reference gait, and the learned tracker that follows it and keeps balance."""
