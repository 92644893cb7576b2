"""A run's sandbox, as its settings would be written."""

from turning_git.record.definition import Sandbox


def sandbox_setting(sandbox: Sandbox) -> str:
    lists = {"write": sandbox.write, "read": sandbox.read, "env": sandbox.env}
    parts = [f"{key}: [{', '.join(values)}]" for key, values in lists.items() if values]
    parts += ["network: true"] * sandbox.network
    return f"sandbox: {{{', '.join(parts)}}}" if parts else "sandbox: true"
