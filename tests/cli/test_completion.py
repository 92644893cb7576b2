import pytest

pytestmark = pytest.mark.main_path


def test_completion(project):
    asked = {"_TURNING_COMPLETE": "complete_bash", "COMP_WORDS": "turning res", "COMP_CWORD": "1"}
    assert project.turning(env=asked).out.split() == ["resume"]
    project.start("idle")
    asked |= {"COMP_WORDS": "turning land ", "COMP_CWORD": "2"}
    assert project.turning(env=asked).out.split() == ["r"]
