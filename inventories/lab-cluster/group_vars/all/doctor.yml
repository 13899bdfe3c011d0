# The hosts share this machine's disk, however full that is.
doctor_disk_percent: 100
