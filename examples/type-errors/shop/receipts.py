def line(name: str, count: int) -> str:
    return name + " x " + count
