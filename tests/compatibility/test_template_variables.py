"""Runs freeze their templates, and users keep copies, so no variable can be taken away."""

import pytest
from jinja2 import Environment, meta

from tests.compatibility.recorded import RUNS, remote_of

_OF_OBJECTS = {
    "envelope.md": "agent.focus agent.has_tools agent.access news.earlier news.new news.has_gap "
    "teams[0].goal teams[0].address",
    "quest.md": "agent.has_tools",
}
_STARTS = {
    "envelope.md": ["start", 't("Go", idle, idle)'],
    "quest.md": ["scan", "list.md"],
    "reviews/debate.md": ["start", 't("Go", idle, idle)', "--review=root=debate"],
    "reviews/converge.md": ["start", 't("Go", idle, idle)', "--review=root=converge"],
}


@pytest.mark.parametrize("name", _STARTS)
def test_a_template_gets_every_variable_that_a_recorded_run_uses(project, name):
    variables = set(_OF_OBJECTS.get(name, "").split())
    for run in RUNS:
        first = remote_of(project, run.bundle).events(run=run.name)[0]
        source = first["definition"]["templates"].get(name, "")
        variables |= meta.find_undeclared_variables(Environment().parse(source))
    assert len(variables) > len(_OF_OBJECTS.get(name, "").split())
    asking = "".join(f"{{% if {each} is undefined %}}{each} {{% endif %}}" for each in variables)
    project.write(
        {
            f".turning/templates/{name}": f"Missing: [{asking}]",
            "list.md": "---\nitems: '*.txt'\nagent: idle\n---\n# Task\n{{ item.text }}\n",
        }
    )
    project.turning(*_STARTS[name])
    assert "Missing: []" in project.turning("next").out
