"""Fighters as animated skeletons: their own joints, SMPL's, and the move in each frame."""
