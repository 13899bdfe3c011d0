argument_specs:
  main:
    short_description: Compare fstab with the mounts
    description:
      - >-
        Finds lines of fstab that are not mounted, are there twice, are mounted read-only or show another source, and volumes of the role `local_volumes` that fstab lacks.
      - >-
        The fix mounts, unless that would hide data or the source is gone.
    options: {}
