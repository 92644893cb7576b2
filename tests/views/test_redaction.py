import pytest

from turning_git.views.redaction import Redactor, dotenv_variables


@pytest.mark.parametrize(
    "name", ["OPENAI_API_KEY", "db_password", "GH_TOKEN", "CLIENT_SECRET", "MYSQL_PWD", "APIKEY"]
)
def test_the_value_of_a_secret_looking_variable(name):
    assert Redactor([(name, "s3cret-value")]).text("x s3cret-value y") == f"x [redacted {name}] y"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PWD", "/home/someone"),
        ("SSH_AUTH_SOCK", "/tmp/agent.sock"),
        ("MAX_TOKENS", "100000000"),
        ("KEYBOARD", "us-international"),
        ("USE_TOKEN", "true"),
    ],
)
def test_ordinary_values_are_left(name, value):
    assert Redactor([(name, value)]).text(value) == value


def test_a_password_inside_a_url():
    redactor = Redactor([("DATABASE_URL", "postgres://app:long-password@db/app")])
    assert "long-password" not in redactor.text("failed with long-password")


@pytest.mark.parametrize(
    "token",
    [
        "sk-ant-api03-" + "x" * 30,
        "AKIA" + "A" * 16,
        "github_pat_" + "x" * 40,
        "-----BEGIN RSA " + "PRIVATE KEY-----\nabc\n-----END RSA " + "PRIVATE KEY-----",
    ],
)
def test_well_known_shapes(token):
    assert Redactor([]).text(f"key={token};") == "key=[redacted];"


def test_words_that_only_look_like_one():
    text = "task-list-with-many-words-in-it-2 sk-learn-is-a-library-for-python"
    assert Redactor([]).text(text) == text


def test_binary_data_is_otherwise_unchanged():
    assert Redactor([("TOKEN", "12345678")]).data(b"\xff12345678\0") == b"\xff[redacted TOKEN]\0"


def test_dotenv_files():
    text = "# c\nexport A=one # note\r\nB = \"two # 2\"\nC='three\nlines'\n"
    assert dict(dotenv_variables(text)) == {"A": "one", "B": "two # 2", "C": "three\nlines"}


def test_the_ends_of_a_shortened_secret_are_hidden():
    redactor = Redactor([("TOKEN", "first-part-middle-last-part")])
    shown = redactor.text("assert 'first-part...last-part' == 'first...'")
    assert shown == "assert '[redacted TOKEN]...[redacted TOKEN]' == 'first...'"


@pytest.mark.parametrize("cut", ["…", "\n[... 9 bytes cut ...]\n"])
def test_a_secret_that_we_have_cut_is_hidden(cut):
    redactor = Redactor([("TOKEN", "first-part-middle-last-part")])
    assert redactor.text(f"a first-part-mi{cut}") == f"a [redacted TOKEN]{cut}"
    assert redactor.text(f"a=ghp_abcdefgh{cut}") == f"a=[redacted]{cut}"


@pytest.mark.parametrize("mark", "+- ")
def test_a_secret_of_several_lines_in_a_diff(mark):
    redactor = Redactor([("SECRET", f"one two\n{'x' * 20}\nthree")])
    whole = f"{mark}one two\n{mark}{'x' * 20}\n{mark}three"
    for shown in (whole, mark + "x" * 20):
        assert redactor.text(shown) == f"{mark}[redacted SECRET]"
