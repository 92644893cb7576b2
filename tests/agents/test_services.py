import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.attempts import Workplace
from tests.support.programs import MockModel, scripted
from turning_git.agents.protocol import Reply
from turning_git.agents.registry import harness_for
from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Usage

KEY = "sk-not-a-real-key"
every_service = pytest.mark.parametrize(
    "name", ["ollama", "xai", "gemini-api", "openai", "anthropic"]
)


@pytest.fixture(scope="module")
def model():
    with MockModel() as model:
        yield model


@pytest.fixture
def place(tmp_path, model):
    addresses = {
        **dict.fromkeys(("OLLAMA_HOST", "GOOGLE_GEMINI_BASE_URL", "ANTHROPIC_BASE_URL"), model.url),
        **dict.fromkeys(("OPENAI_BASE_URL", "XAI_BASE_URL"), f"{model.url}/v1"),
    }
    keys = dict.fromkeys(("GEMINI_API_KEY", "OPENAI_API_KEY", "XAI_API_KEY"), "dummy")
    return Workplace(tmp_path, addresses | keys)


class Canned(BaseHTTPRequestHandler):
    """For responses that the mock model never gives."""

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.headers = self.headers
        self.server.requests.append((self.path, json.loads(sent or "null")))
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.body).encode())

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Canned) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def answered_with(server, tmp_path):
    place = Workplace(tmp_path, {"MY_KEY": f"{KEY}\n"})

    def attempt(name, body, status=200, model="m", prompt="hello", **options):
        server.status, server.body = status, body
        url = f"http://127.0.0.1:{server.server_port}/"
        agent = Agent(name, model, base_url=url, key_env="MY_KEY")
        return place.attempt(agent, prompt, **options)

    return attempt


def completion(content, reason="stop", **usage):
    return {"choices": [{"message": {"content": content}, "finish_reason": reason}], "usage": usage}


@every_service
def test_a_conversation_is_replayed_whole(name, place, model):
    goal = "é" * 150_000
    first = place.attempt(Agent(name, "m"), goal)
    prompt = scripted({"text": "429 rate limit reached"})
    second = place.attempt(Agent(name, "m"), prompt, after=first, history=[(goal, first.text)])

    assert (second.text, second.failure) == ("429 rate limit reached", None)
    assert second.usage == Usage(100, 10, None, None if name == "ollama" else 0, "m")
    assert first.session and second.session == first.session
    body = model.requests()[-1]["body"]
    if name == "gemini-api":
        sent = [(message["role"], message["parts"][0]["text"]) for message in body["contents"]]
    else:
        sent = [(message["role"], message["content"]) for message in body["messages"]]
    speaker = "model" if name == "gemini-api" else "assistant"
    assert sent == [("user", goal), (speaker, "ok"), ("user", prompt)]


@every_service
@pytest.mark.parametrize(
    ("step", "kind", "wait"),
    [
        ({"status": 429, "retry_after": 7}, "rate_limit", 7),
        ({"status": 429}, "rate_limit", None),
        ({"status": 503, "retry_after": 7}, "rate_limit", 7),
        ({"status": 401}, "login", None),
        ({"status": 500}, "crash", None),
        ({"text": " "}, "crash", None),
    ],
)
def test_failures(name, step, kind, wait, place):
    failure = place.attempt(Agent(name, "m"), scripted(step)).failure
    assert (failure.kind, failure.retry_seconds) == (kind, wait)


def test_anthropics_refusal_is_no_answer(answered_with):
    reply = answered_with("anthropic", {"content": [], "stop_reason": "refusal"})
    assert reply.failure.detail == "the model refused: it gave no reason"


def test_reasoning_is_logged_and_is_no_answer(answered_with):
    reply = answered_with("openai", completion("<think>Oslo?</think>Lima"))
    assert (reply.text, reply.log) == ("Lima", "<think>Oslo?</think>")
    reply = answered_with("openai", completion("<think>Oslo?"))
    assert reply.failure.detail == "the reply was only reasoning"


def test_time_runs_out(place):
    slow = scripted({"text": "late", "delay": 600})
    assert place.attempt(Agent("openai", "m"), slow, seconds=0.5).failure.kind == "timeout"


def test_a_server_that_is_down_is_named_without_its_password(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        agent = Agent("openai", "m", base_url=f"http://me:secret@{host}")
        failure = Workplace(tmp_path, {}).attempt(agent, "hello").failure
    assert failure.kind == "crash" and host in failure.detail and "secret" not in failure.detail


def test_ollama_is_given_room_for_the_prompt_and_forbidden_to_cut_it(place, model):
    place.attempt(Agent("ollama", "m"), "word " * 20_000)
    body = model.requests()[-1]["body"]
    assert (body["options"], body["truncate"], body["shift"]) == ({"num_ctx": 2**17}, False, False)


@pytest.mark.parametrize(
    ("model", "own", "asked"),
    [
        ("roomy", 40_000, [None, 2**17]),
        ("Tight:7b", 4096, [2**14, 2**17]),
        ("old", None, [2**14, 2**17]),
    ],
)
def test_ollama_keeps_its_own_context_while_that_is_enough(
    model, own, asked, answered_with, server
):
    name = model.lower() if ":" in model else f"{model}:latest"
    loaded = [{"name": "other", "context_length": 10**6}, {"name": name, "context_length": own}]
    body = {"message": {"content": "yes"}, "done": True, "models": loaded}
    for prompt in ("hello", "word " * 20_000):
        assert answered_with("ollama", body, model=model, prompt=prompt).text == "yes"
    paths, bodies = zip(*server.requests, strict=True)
    assert paths == ("/api/generate", "/api/ps", "/api/chat", "/api/chat")
    assert [body.get("options", {}).get("num_ctx") for body in bodies[2:]] == asked


def test_a_model_in_ollamas_cloud_is_given_no_size(answered_with, server):
    answered_with("ollama", {}, model="large@120b-cloud")
    [(path, body)] = server.requests
    assert path == "/api/chat" and "options" not in body


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://localhost:11434"),
        ("box", "http://box:11434"),
        ("box:1", "http://box:1"),
        (":1", "http://localhost:1"),
        ("[::1]", "http://[::1]:11434"),
        ("https://box/", "https://box"),
        ("http://box", "http://box"),
        ("ollama.com", "https://ollama.com"),
        ("ollama.com:443/", "https://ollama.com"),
        ("ollama.com.example", "http://ollama.com.example:11434"),
        ("box/ollama/", "http://box:11434/ollama"),
        ("box:1/ollama", "http://box:1/ollama"),
        (' "box:1" ', "http://box:1"),
        ("me:secret@box", "http://me:secret@box:11434"),
        ("::1", "http://[::1]:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("http://[::]:1", "http://[::1]:1"),
    ],
)
def test_the_forms_of_ollama_host(host, url):
    assert harness_for("ollama").base_url(Agent("ollama", "m"), {"OLLAMA_HOST": host}) == url


@pytest.mark.parametrize(
    ("name", "header", "value"),
    [
        ("openai", "Authorization", f"Bearer {KEY}"),
        ("gemini-api", "x-goog-api-key", KEY),
        ("anthropic", "x-api-key", KEY),
        ("anthropic", "anthropic-version", "2023-06-01"),
    ],
)
def test_the_key_is_sent_and_never_repeated(name, header, value, answered_with, server):
    reply = answered_with(name, {"error": {"message": f"Incorrect API key: {KEY}"}}, 400)
    assert server.headers[header] == value
    assert reply.failure.kind == "login" and KEY not in repr(reply)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("openai", completion("half", "length", prompt_tokens=5)),
        ("anthropic", {"content": [], "stop_reason": "max_tokens", "usage": {"input_tokens": 5}}),
        (
            "ollama",
            {
                "message": {"content": "half"},
                "done": True,
                "done_reason": "length",
                "prompt_eval_count": 5,
            },
        ),
        (
            "gemini-api",
            {
                "candidates": [{"finishReason": "MAX_TOKENS"}],
                "usageMetadata": {"promptTokenCount": 5},
            },
        ),
        (
            "gemini-api",
            {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {"promptTokenCount": 5}},
        ),
    ],
)
def test_a_reply_that_was_cut_is_a_failure_but_is_paid_for(name, body, answered_with):
    reply = answered_with(name, body)
    assert "cut short" in reply.failure.detail and reply.usage == Usage(input_tokens=5)


@pytest.mark.parametrize(
    "message",
    [
        {"content": None, "refusal": "I cannot help."},
        {"content": "Well,", "refusal": "I cannot help."},
        {"content": [{"type": "refusal", "refusal": "I cannot help."}]},
    ],
)
def test_a_refusal_is_no_answer_but_is_paid_for(message, answered_with):
    body = {"choices": [{"message": message}], "usage": {"prompt_tokens": 5}}
    reply = answered_with("openai", body)
    assert (reply.text, reply.failure.detail) == ("", "the model refused: I cannot help.")
    assert (reply.failure.kind, reply.usage.input_tokens) == ("crash", 5)


@pytest.mark.parametrize(
    ("name", "body", "usage"),
    [
        ("openai", completion("yes"), Usage()),
        (
            "anthropic",
            {
                "content": [
                    {"type": "thinking", "thinking": "hm"},
                    {"type": "text", "text": "yes"},
                ],
                "usage": {
                    "input_tokens": 1,
                    "cache_read_input_tokens": 2,
                    "cache_creation_input_tokens": 4,
                },
            },
            Usage(7, cached_tokens=2),
        ),
        ("openai", completion([{"type": "text", "text": "yes"}], cost=0.5), Usage(cost_usd=0.5)),
        (
            "xai",
            completion(
                "yes",
                completion_tokens=2,
                completion_tokens_details={"reasoning_tokens": 30},
                cost_in_usd_ticks=25 * 10**8,
            ),
            Usage(None, 32, 0.25),
        ),
        (
            "gemini-api",
            {
                "candidates": [
                    {"content": {"parts": [{"text": "hm", "thought": True}, {"text": "yes"}]}}
                ],
                "usageMetadata": {"candidatesTokenCount": 2, "thoughtsTokenCount": 30},
            },
            Usage(None, 32),
        ),
    ],
)
def test_usage_counts_thinking_and_invents_nothing(name, body, usage, answered_with):
    reply = answered_with(name, body)
    assert (reply.text, reply.usage) == ("yes", usage)


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (429, {"error": {"code": "insufficient_quota"}}, "login"),
        (400, {"error": {"code": "context_length_exceeded"}}, "session_lost"),
        (200, {"error": {"message": "Rate limit exceeded upstream"}}, "rate_limit"),
        (200, "<html>a proxy's page</html>", "crash"),
    ],
)
def test_the_body_can_say_more_than_the_status(status, body, kind, answered_with):
    assert answered_with("openai", body, status, after=Reply(session="s")).failure.kind == kind


@pytest.mark.parametrize(
    ("agent", "env", "says"),
    [
        (Agent("xai", "m"), {}, "set XAI_API_KEY"),
        (Agent("anthropic", "m"), {}, "set ANTHROPIC_API_KEY"),
        (Agent("ollama", "m", key_env="MINE"), {}, "set MINE"),
        (Agent("openai", "m"), {"OPENAI_API_KEY": "“quoted”"}, "set it again"),
        (Agent("ollama", "m"), {"OLLAMA_HOST": "box:port"}, "correct OLLAMA_HOST"),
        (Agent("openai", "m", base_url="127.0.0.1:8080"), {}, "correct `base_url`"),
        (Agent("openai", "m"), {"OPENAI_BASE_URL": "http://box:port"}, "correct OPENAI_BASE_URL"),
    ],
)
def test_check_says_what_to_set(agent, env, says, tmp_path):
    with pytest.raises(TurningError) as refusal:
        harness_for(agent.harness).check(agent, tmp_path, env)
    assert refusal.value.hint == says


def test_a_key_that_has_gone_since_the_start_is_a_login_failure(place):
    assert place.attempt(Agent("openai", "m", key_env="GONE")).failure.kind == "login"
