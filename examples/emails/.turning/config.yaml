agents:
  local:
    use: openai/smollm2
    base_url: "http://127.0.0.1:8080/v1"
    params: {seed: 1, max_tokens: 200}
