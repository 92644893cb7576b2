import psutil


def is_alive(pid):
    """A zombie is dead, and may vanish at any instant."""
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
