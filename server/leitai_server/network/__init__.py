"""The websocket server: its socket, its sessions, and who may do what."""
