argument_specs:
  main:
    short_description: Check containerd and kubelet
    description:
      - >-
        Each must be running, enabled and answering. The fix starts, enables or restarts it, and leaves a masked unit alone.
    options: {}
