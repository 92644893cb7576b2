agents:
  coder: {command: [python3, scripted_agent.py]}
