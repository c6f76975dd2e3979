# --profile local: a model on this machine. A profile is laid over rig.yaml; null removes a key.
models:
  default:
    api: openai
    url: http://127.0.0.1:8080/v1 # llama.cpp. Ollama listens on port 11434
    model: local # llama.cpp takes any name. Ollama wants one from `ollama list`
    key: null
    price: { input: 0, output: 0 }
