from datetime import date, datetime


def parse(text: str) -> date:
    return datetime.strptime(text, "%Y-%m-%d").date()
