argument_specs:
  main:
    short_description: Check etcd's members and quorum
    description:
      - >-
        Asks every member for its health, with `curl` and without the API server. The same question decides whether a repair may restart a member.
    options:
      doctor_etcd_url: {type: str, description: The client URL of the host's own member.}
      doctor_etcd_ca: {type: str, description: "etcd's certificate authority, on the host."}
      doctor_etcd_certificate: {type: str, description: "A client certificate, on the host."}
      doctor_etcd_key: {type: str, description: Its key.}
