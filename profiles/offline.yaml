# --profile offline: placeholders that fit each schema, with no server, key or cost.
models:
  default:
    api: offline
    model: null
    key: null
    price: { input: 0, output: 0 }
