"""The HTTP side of the mock of GitHub: tokens, faults, git, and the check of every exchange."""

import json
import os
import re
import subprocess
import threading
import traceback
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.github_graph import answer_graphql
from tests.support.github_routes import ROUTES, Call, Refusal
from tests.support.github_schemas import operation


class Server(ThreadingHTTPServer):
    def __init__(self, hub):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.hub, self.mistakes = hub, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *message):
        """Tests read `requests` instead."""

    def do_GET(self):
        self.hub, url = self.server.hub, urlsplit(self.path)
        self.asked = f"{self.command} {url.path.removeprefix('/api/v3')}"
        self.hub.requests.append((self.asked, self.headers["Authorization"]))
        try:
            self._serve(url, self._body())
        except ConnectionError:
            pass  # A test has killed the client.
        except Exception:
            self.server.mistakes.append(f"{self.asked}\n{traceback.format_exc()[-3000:]}")
            self._send(400, {"message": "the mock found a mistake"})

    do_POST = do_PATCH = do_GET

    def _serve(self, url, body):
        if url.path.startswith(f"/{self.hub.repo}.git/"):
            return self._git(url, body)
        if url.path.startswith("/logs/"):
            logs = {str(j["id"]): log for _, jobs in self.hub.workflow_runs for j, log in jobs}
            log = logs[url.path.removeprefix("/logs/")]
            return self._send(404 if log is None else 200, (log or "").encode())
        if not url.path.startswith(("/api/v3/", "/api/graphql")):
            return self._send(404, {"message": "Not Found"})
        if not (user := self._user()):
            return self._send(401, {"message": f"Bad credentials: {self.headers['Authorization']}"})
        fault = next((f for f in self.hub.faults if f.times and f.on in self.asked), None)
        if not fault:
            return self._send(*self._api(url, user, body))
        fault.times -= 1
        if fault.is_stored:
            self._api(url, user, body)
        if fault.status == 200:
            errors = [{"type": "RATE_LIMITED", "message": fault.message}]
            return self._send(200, {"errors": errors}, fault.headers)
        return fault.status and self._send(fault.status, {"message": fault.message}, fault.headers)

    def _api(self, url, user, body):
        body, query = json.loads(body) if body else None, dict(parse_qsl(url.query))
        if any(piece in url.path for piece in self.hub.forbidden):
            headers = {"x-ratelimit-remaining": "4999", "x-ratelimit-reset": "4000000000"}
            return 403, {"message": "Resource not accessible by personal access token"}, headers
        if self.asked == "POST /api/graphql":
            return 200, answer_graphql(self.hub, user, body)
        home = f"{self.command} /repos/{self.hub.repo}"
        if not f"{self.asked}/".startswith(f"{home}/"):
            return 404, {"message": "Not Found"}
        for (method, template), route in ROUTES.items():
            pattern = re.sub(r"\{\w+\}", "([^/]+)", template)
            if method == self.command and (found := re.fullmatch(pattern, self.asked[len(home) :])):
                described = operation(method, "/repos/{owner}/{repo}" + template)
                described.check_request(query, body)
                call = Call(self.hub, user, url.path, query, body)
                try:
                    status, reply = route(call, *map(unquote, found.groups()))
                except Refusal as refusal:
                    return refusal.args
                return status, described.reply(status, reply), call.headers
        raise AssertionError("the mock has no such route")

    def _user(self):
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "basic":
            token = b64decode(token).decode().partition(":")[2]
        return next((name for name, own in self.hub.tokens.items() if own == token), None)

    def _git(self, url, body):
        user = self._user()
        if not user and (self.hub.is_private or "git-receive-pack" in self.path):
            return self._send(401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if "git-receive-pack" in self.path and self.hub.permissions[user] == "read":
            return self._send(403, b"")
        env = {
            "PATH": os.environ["PATH"],
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_PROJECT_ROOT": str(self.hub.bare.parents[1]),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": user or "",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True)
        if url.path.endswith("git-receive-pack"):
            self.hub.follow_branches()
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self._send(int(headers.pop("Status", "200")[:3]), content, headers)

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _send(self, status, body, headers=None):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
