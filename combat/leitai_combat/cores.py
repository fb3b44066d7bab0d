"""How many workers this machine can keep busy."""


def usable_cores() -> int:
    """The cores that this process may use, given its affinity and any container's CPU quota."""
    from joblib import cpu_count  # slow to import, and many commands never ask

    return int(cpu_count())
