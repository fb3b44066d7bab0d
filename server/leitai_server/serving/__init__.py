"""Serving bouts to viewers: the protocol, the websocket server and its worker processes."""
