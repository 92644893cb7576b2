import unittest

from bill import split


class SplitTest(unittest.TestCase):
    def test_an_even_bill_is_shared_equally(self):
        self.assertEqual(split(900, 3), [300, 300, 300])

    def test_no_cent_is_lost(self):
        self.assertEqual(sum(split(1000, 3)), 1000)

    def test_shares_differ_by_a_cent_at_most(self):
        shares = split(1003, 4)
        self.assertEqual(sum(shares), 1003)
        self.assertLessEqual(max(shares) - min(shares), 1)
