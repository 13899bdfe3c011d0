argument_specs:
  main:
    short_description: Find file systems that are nearly full
    description:
      - >-
        Checks space and inodes. There is no fix, since repair deletes nothing.
    options:
      doctor_disk_percent: {type: int, description: The share in use from which a file system is a problem.}
      doctor_disk_paths: {type: list, elements: str, description: Paths whose file systems are checked. One that does not exist is passed over.}
