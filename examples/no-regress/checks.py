import unittest

from slug import slug


class Words(unittest.TestCase):
    def test_a_dash_joins_words(self):
        self.assertEqual(slug("Night Train"), "night-train")


class Punctuation(unittest.TestCase):
    def test_punctuation_is_dropped(self):
        self.assertEqual(slug("Stop!"), "stop")
