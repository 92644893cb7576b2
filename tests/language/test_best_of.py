import pytest

from turning_git.errors import TurningError
from turning_git.language.best_of import with_best_of

GROUP = "(a:builder, b/c@1:builder)"


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ('t("GOAL", 3, builder, critic)', f't("GOAL", 3, best{GROUP}, critic)'),
        ('t("a, builder)",\r\n claude:builder\r\n)', f't("a, builder)",\r\n best{GROUP}\r\n)'),
        (
            't("g", t:builder(rebuilder, builder:ui))',
            f't("g", t:builder(rebuilder, best:ui{GROUP}))',
        ),
    ],
)
def test_only_a_builder_is_replaced(preset, expected):
    assert with_best_of(preset, " a, b/c@1,") == expected


@pytest.mark.parametrize(
    ("preset", "typed", "cause"),
    [
        ('t("g", builder)', "a", "agents to choose between"),
        ('t("g", builder)', "a,b)", "cannot name an agent"),
        ('t("builder", critic)', "a,b", "has no builder"),
    ],
)
def test_what_cannot_be_done_is_refused(preset, typed, cause):
    with pytest.raises(TurningError, match=cause):
        with_best_of(preset, typed)
