argument_specs:
  main:
    short_description: Find a cluster DNS that does not answer a node
    description:
      - >-
        Asks the server that kubelet gives its pods for the name of the API's Service. It needs `bash`, and does not apply
        while the API does not answer. There is no fix.
    options: {}
