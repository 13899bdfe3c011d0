argument_specs:
  main:
    short_description: Check the host's API server and its Node
    description:
      - >-
        Each control plane's own API server is asked with `kubectl`, so the check works while the virtual address is lost. The Node must be registered, ready and under no pressure.
    options: {}
