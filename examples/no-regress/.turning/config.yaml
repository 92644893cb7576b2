agents:
  hasty: {command: [python3, scripted_agent.py, hasty]}
  careful: {command: [python3, scripted_agent.py, careful]}
