"""The tutorial, followed to the letter in an empty folder."""

from tests.support.reader import Reader

# The last step needs a model. This stands in for one, as builder and as critic.
AGENT = """
if [ $TURNING_TURN = 1 ]; then
  sed -i '1a\\    if not numbers:\\n        raise ValueError("no numbers")' stats.py
  printf '\\n    def test_empty(self):\\n        self.assertRaises(ValueError, median, [])\\n' >> test_stats.py
fi
"""


def test_the_tutorial(blank):
    with Reader(blank, "docs/tutorial.md") as reader:
        reader.follow(len(reader.steps) - 1)
        assert "test_even" in (blank.path / "median.html").read_text()
        blank.agent("model", AGENT)
        blank.configure(default="model")
        reader.finish()
    assert blank.status()["tests"]["proving"] == ["test_stats.Median.test_empty"]
