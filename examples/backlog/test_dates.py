import unittest

from dates import parse


class Dates(unittest.TestCase):
    def test_a_calendar_date(self):
        self.assertEqual(parse("2025-01-13").day, 13)
