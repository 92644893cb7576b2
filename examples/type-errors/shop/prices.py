def with_tax(cents: int, percent: int) -> int:
    return cents * (100 + percent) / 100
