# Each checkout gets its own .venv, so that the checks test its code and not yours.
setup: make .venv/developing
limits: {gate_seconds: 1200}
