argument_specs:
  main:
    short_description: Compare the host's clock with the controller's
    description:
      - >-
        The time that the question takes is counted in the host's favour. Setting the clock is left to you.
    options:
      doctor_clock_seconds: {type: float, description: The largest difference that is no problem.}
