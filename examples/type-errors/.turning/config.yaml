agents:
  scripted: {command: [python3, scripted_agent.py]}
