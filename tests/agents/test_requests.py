"""What `params` and the gate's schema add to a request over HTTP."""

import json
import os

import pytest

from tests.support.attempts import Workplace
from tests.support.programs import MockModel, scripted
from turning_git.agents.resolution import resolve
from turning_git.agents.services.schemas import is_strict, only_shape
from turning_git.errors import TurningError
from turning_git.gates.parser.gate_file import parse_gate
from turning_git.record.agents import Agent
from turning_git.record.answer_schemas import schema_to_enforce
from turning_git.system.settings import load_settings

SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}},
    "required": ["city"],
    "additionalProperties": False,
}
OPENAI = {
    "type": "json_schema",
    "json_schema": {"name": "answer", "schema": SCHEMA, "strict": True},
}


@pytest.fixture(scope="module")
def model():
    with MockModel() as model:
        yield model


@pytest.fixture
def ask(tmp_path, model):
    place = Workplace(tmp_path, {})

    def ask(name, params=None, prompt="hello"):
        agent = Agent(name, "m", base_url=model.url, params=params and json.dumps(params))
        return place.attempt(agent, prompt, schema=SCHEMA), model.requests()[-1]["body"]

    return ask


@pytest.fixture
def configured(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "none"))
    (tmp_path / ".turning").mkdir()

    def agent_a(text):
        (tmp_path / ".turning/config.yaml").write_text(f"agents:\n  {text}")
        agents = load_settings(tmp_path).agents
        return resolve("a", None, configured=agents, default=None, roles=(), path=os.defpath)

    return agent_a


@pytest.mark.parametrize(
    ("name", "params", "sent"),
    [
        ("openai", {"seed": 1}, {"seed": 1, "response_format": OPENAI}),
        ("xai", None, {"response_format": OPENAI}),
        (
            "ollama",
            {"options": {"seed": 1}},
            {"format": SCHEMA, "options": {"seed": 1, "num_ctx": 2**14}},
        ),
        ("ollama", {"options": {"num_ctx": 512}}, {"options": {"num_ctx": 512}}),
        (
            "gemini-api",
            {"generationConfig": {"seed": 1}},
            {
                "generationConfig": {
                    "seed": 1,
                    "responseMimeType": "application/json",
                    "responseJsonSchema": SCHEMA,
                }
            },
        ),
        (
            "anthropic",
            {"max_tokens": 9, "output_config": {"effort": "low"}},
            {
                "max_tokens": 9,
                "output_config": {
                    "effort": "low",
                    "format": {"type": "json_schema", "schema": SCHEMA},
                },
            },
        ),
    ],
)
def test_each_service_gets_the_schema_and_the_params(ask, name, params, sent):
    reply, body = ask(name, params)
    assert reply.text == "ok"
    assert {field: body[field] for field in sent} == sent


def test_null_takes_a_field_out(ask):
    assert "shift" not in ask("ollama", {"shift": None})[1]


def test_a_server_that_refuses_the_schema_is_asked_without_it_from_then_on(ask, model):
    refusal = {"message": "This response_format type is unavailable now"}
    prompt = scripted(
        {"status": 400, "if_sent": "response_format", "error": refusal}, {"text": "Lima"}
    )
    before = len(model.requests())
    first, second = (ask("openai", {"user": "plain"}, prompt)[0] for _ in range(2))
    assert (first.text, second.text) == ("Lima", "Lima")
    assert "without structured output" in first.log and "is unavailable" in first.log
    assert ["response_format" in r["body"] for r in model.requests()[before:]] == [
        True,
        False,
        False,
    ]


def test_another_bad_request_is_not_sent_twice(ask, model):
    before = len(model.requests())
    assert ask("openai", prompt=scripted({"status": 400}))[0].failure.kind == "crash"
    assert len(model.requests()) == before + 1


def test_params_keep_their_types_and_are_inherited(configured):
    agent = configured(
        "a: {use: b, params: {options: {seed: 1, stop: ['7', END]}, think: false, x: null}}\n"
        "  b:\n    use: ollama/m\n    params:\n      options: {seed: 2, top_p: .5}\n      role: 007"
    )
    options = {"seed": 1, "top_p": 0.5, "stop": ["7", "END"]}
    expected = {"options": options, "role": "007", "think": False, "x": None}
    assert json.loads(agent.params) == expected
    assert agent.takes_schema


@pytest.mark.parametrize(
    "entry",
    [
        "{use: openai/m, params: {response_format: null}}",
        "{use: ollama/m, params: {format: json}}",
        "{use: anthropic/m, params: {output_config: {format: null}}}",
        "{use: claude}",
    ],
)
def test_a_format_of_the_users_own_gets_no_schema(configured, entry):
    assert not configured(f"a: {entry}").takes_schema


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{use: openai/m, params: {stream: true}}", "`stream` cannot be set"),
        ("{use: openai/m, params: {messages: []}}", "would replace the prompt"),
        ("{use: openai/m, params: seed=1}", "line 2: params must hold `key: value` pairs"),
        ('{use: openai/m, params: {stop: "\\ud800"}}', "line 2: params has an escape"),
        ("{use: claude, params: {seed: 1}}", "has no use for `params`"),
        ("{command: [cat], params: {seed: 1}}", "has no use for `params`"),
    ],
)
def test_params_that_cannot_work_are_refused(configured, entry, cause):
    with pytest.raises(TurningError, match=cause):
        configured(f"a: {entry}")


def test_a_service_that_enforces_only_shapes_gets_only_those():
    row = {
        "properties": {"pattern": {"oneOf": [{"type": "number", "minimum": 0}, {"enum": ["?"]}]}}
    }
    schema = {"type": "array", "items": row, "maxItems": 3}
    choices = {"pattern": {"anyOf": [{"type": "number"}, {"enum": ["?"]}]}}
    closed = {"type": "object", "properties": choices, "additionalProperties": False}
    assert only_shape(schema) == {"type": "array", "items": closed}
    assert not is_strict(schema)
    for open_part in ({"type": "object"}, {"pattern": "a"}, True):
        assert only_shape({"properties": {"a": open_part}}) is None


@pytest.mark.parametrize(
    ("more", "is_enforced"),
    [
        ("", True),
        ("## b\n- field: $.city", True),
        ("- level: review", False),
        ("- level: skip", False),
        ("## b\n- field: country", False),
        ('## b\n- schema: {"required": ["country"]}', False),
    ],
)
def test_a_schema_is_enforced_only_if_every_answer_that_could_pass_still_can(more, is_enforced):
    rules = parse_gate(f"## a\n- schema: {json.dumps(SCHEMA)}\n{more}", "q.md", quest=True)
    assert schema_to_enforce(rules) == (SCHEMA if is_enforced else None)
