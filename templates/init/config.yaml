# Settings for turning. Every key is optional. A run freezes them when it starts.

# Run once in each new checkout, which starts with only what git tracks. To bring in ignored
# files such as .env, name them in .worktreeinclude.
{% if setup %}
setup: >-
  {{ setup }}
{% else %}
# setup: npm ci
{% endif %}

# Keep agents, checks and setup from your other files and your credentials. To widen it:
# sandbox: {write: [~/.cache/bazel], read: [~/.aws], env: [DATABASE_URL], network: true}
{% if sandbox %}
sandbox: {{ sandbox }}
{% else %}
# sandbox: true
{% endif %}

# Who plays the built-in roles. Default: the first agent program on PATH.
# default: claude

# Names to use in expressions.
# agents:
#   builder: {use: claude/sonnet}
#   critic: {use: codex, access: read, role: "Find what breaks in production."}
#   fixer: {command: [python3, tools/fixer.py]}

# Gets the event as JSON on stdin when a run waits, halts or ends.
# notify: ./tools/tell-me.sh

# limits: {attempt_seconds: 1800, gate_seconds: 900, tries: 3, breaker: 5, backoff_seconds: 15}
