"""A server with --control that a test has started, and what a tab would send to it."""

import json
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

UNSURE = "## unsure\n- field: total\n- not-matches: `.`\n- level: review\n"


def run_that_needs_review(project):
    """Each turn edits the check's own script, which is a doubt."""
    project.commit({"check.sh": "grep -q fixed app.txt\n"})
    project.agent("writer", 'echo fixed > app.txt; echo "# turn $TURNING_TURN" >> check.sh')
    project.run("writer", "--check", "sh check.sh", expect=3, cause="needs review")


class Client:
    def __init__(self, address, token=None):
        self.host, self.token = urlsplit(address).netloc, token
        self.root = f"http://{self.host}"

    def send(self, path, body=None, secret=None, *, method=None, **headers):
        """A POST if there is a body. A header that is None is left out."""
        usual = {"Origin": self.root, "Authorization": f"Bearer {secret or self.token}"}
        headers = {name: value for name, value in (usual | headers).items() if value is not None}
        data = json.dumps(body) if isinstance(body, dict) else body
        connection = HTTPConnection(self.host)
        connection.request(method or ("GET" if body is None else "POST"), path, data, headers)
        with connection.getresponse() as response:
            return response.status, response.read().decode()

    def read(self, path=""):
        status, text = self.send(f"/control/runs/r{path}")
        assert status == 200, text
        return json.loads(text)

    def act(self, action, *, cause=None, **fields):
        status, text = self.send("/control/runs/r", {"action": action, **fields})
        assert status == (409 if cause else 200), text
        assert not cause or cause in json.loads(text)["error"], text
        return json.loads(text)

    def offers(self):
        return [offer["action"] for offer in self.read()]

    def tree(self):
        return json.loads(self.send("/api/runs/r")[1])["tree"]


class ControlServer(Client):
    def __init__(self, project, *run):
        self.process = project.spawn("web", *run, "--control", stdout=subprocess.PIPE)
        super().__init__(self.next_address())

    def next_address(self):
        self.address = self.process.stdout.readline().decode().strip()
        self.ticket = self.address.partition("#ticket=")[2]
        return self.address

    def enter(self):
        self.token = json.loads(self.send("/control/token", {}, self.ticket)[1])["token"]
        return self
