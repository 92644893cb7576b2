def split(cents: int, people: int) -> list[int]:
    """What each person pays of a bill, in cents."""
    return [cents // people] * people
