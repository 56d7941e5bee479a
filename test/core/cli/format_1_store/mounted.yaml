format: 1
tool: default
