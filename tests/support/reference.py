"""Makes docs/commands.md from the commands' own help: python -m tests.support.reference"""

from pathlib import Path

from typer.main import get_command

from turning_git.cli.main import build_app

PAGE = Path(__file__).parents[2] / "docs/commands.md"
HEADER = """\
# Commands

Made from `turning COMMAND --help`. Results go to stdout, and progress to stderr. The
[exit codes](settings.md#statuses-and-exit-codes) are on the page about settings.
"""


def reference():
    groups = {}
    for name, command in get_command(build_app()).commands.items():
        if not command.hidden:
            members = getattr(command, "commands", {"": command}).items()
            sections = (section(f"{name} {word}".strip(), member) for word, member in members)
            groups.setdefault(command.rich_help_panel, []).extend(sections)
    return "\n".join([HEADER, *(f"## {g}\n\n" + "\n".join(texts) for g, texts in groups.items())])


def section(name, command):
    rows = []
    for parameter in command.params:
        is_option = parameter.param_type_name == "option"
        words = (
            ", ".join(parameter.opts) if is_option else parameter.metavar or parameter.name.upper()
        )
        if is_option and not parameter.is_flag:
            words += f" {parameter.metavar or 'VALUE'}"
        cells = (cell.replace("|", "\\|") for cell in (f"`{words}`", parameter.help or ""))
        rows.append(f"| {' | '.join(cells)} |\n")
    table = "".join(["\n| Argument | Meaning |\n|---|---|\n", *rows]) if rows else ""
    return f"### turning {name}\n\n{command.help}\n{table}"


if __name__ == "__main__":
    PAGE.write_text(reference())
