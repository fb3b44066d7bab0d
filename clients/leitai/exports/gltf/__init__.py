"""A bout as binary glTF 2.0, for Blender, game engines and the web."""
