def left_after(stock: dict[str, int], name: str, sold: int) -> int:
    return stock.get(name) - sold
