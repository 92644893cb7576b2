"""Somebody who follows a page of the manual from top to bottom, in one terminal."""

import re
import subprocess

from tests.support.manual import ROOT


def is_quoted(quotation, text):
    """Whether `text` has those whole lines, where `…` stands for anything."""
    pattern = ".*".join(map(re.escape, quotation.rstrip("\n").split("…")))
    return re.search(f"^{pattern}$", text, re.DOTALL | re.MULTILINE) is not None


class Reader:
    """A page's `sh` blocks are typed. A `text` block quotes what the one before it prints."""

    def __init__(self, project, page):
        self.project, self.steps = project, []
        for language, block in re.findall(
            r"(?ms)^```(sh|text)\n(.*?)^```", (ROOT / page).read_text()
        ):
            if language == "sh":
                self.steps.append((block, []))
            else:
                self.steps[-1][1].append(block)

    def __enter__(self):
        self.shell = subprocess.Popen(
            ["bash", "-s"], stdin=subprocess.PIPE, cwd=self.project.path, env=self.project.env
        )
        return self

    def __exit__(self, error, *_):
        self.shell.kill()
        self.shell.communicate()
        assert error or not self.steps, "the page has more commands"

    def follow(self, blocks=1, expect=0):
        """Type the next blocks. `expect` is the exit code of any command in them that fails."""
        for _ in range(blocks):
            commands, quotations = self.steps.pop(0)
            code, output = self._type(commands)
            assert code == expect, f"{commands}\n{output}"
            for quotation in quotations:
                assert is_quoted(quotation, output), f"{commands}\n{output}"
        return output

    def finish(self):
        return self.follow(len(self.steps))

    def _type(self, commands):
        typed, output, code = (self.project.notes / name for name in ("typed", "printed", "code"))
        typed.write_text(commands)
        code.write_text("")
        line = f"code=0; trap 'code=$?' ERR; . {typed} </dev/null &>{output}; echo $code >{code}\n"
        self.shell.stdin.write(line.encode())
        self.shell.stdin.flush()
        self.project.wait_for(lambda: code.read_text() or self.shell.poll(), seconds=300)
        print(f"$ {commands}{output.read_text()}")
        return int(code.read_text() or self.shell.returncode), output.read_text()
