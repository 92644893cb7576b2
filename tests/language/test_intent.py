import pytest

from turning_git.language.intent import looks_like_call

EXPRESSIONS = [
    't("Fix it", a)',
    "t(",
    "T (",
    "t:x(",
    "t : x (",
    "\n  t(Fix it, 2, a)",
    't("g", a) and more',
    't["g", a]',
    't"g", a)',
    "'t(\"g\", a)'",
    '\ufefft("g", a)',
    '# my team\nt("g", a)',
    'team("x", a)',
    'Team ("x", a)',
    "team(",
    'tt("a ) b", t(a, b))',
    'y("x", a',
    "r(Fix it, 2, a)",
    '("x", a, b)',
]
PLAIN_WORDS = [
    "",
    "fix the login bug",
    "fix parse() in util.py",
    "parse() is slow",
    "parse()",
    'parse("x", 1) crashes',
    "max(a, b) should equal max(b, a)",
    "fix(auth): refresh tokens, then retry",
    "refactor (carefully, please)",
    "team (admin) page is blank",
    "test(s) fail on macOS",
    'translate the t("key", x) calls',
    "t-shirt sizes (S, M) are wrong",
    "(optional) add docs, tests",
    "# Spec\nMake it fast (really, very fast)",
    "pair",
]


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_attempts_at_an_expression(text):
    assert looks_like_call(text)


@pytest.mark.parametrize("text", PLAIN_WORDS)
def test_plain_words(text):
    assert not looks_like_call(text)


@pytest.mark.parametrize("opening", ["t", "t:", "t:x", "a", "a(", "#"])
@pytest.mark.parametrize("filler", [" ", "x"])
def test_a_megabyte_of_almost_a_call(opening, filler):
    assert not looks_like_call(opening + filler * 2**20)
