argument_specs:
  main:
    short_description: Change a running cluster node by node, and put back a change that fails
    description:
      - Include it on all nodes of one play, as root, without C(serial). The nodes need kubeadm's files, C(kubectl) and C(ctr).
      - Variables with the prefix C(cluster_) are for the inventory. The others are for the role that includes this one.
      - The task files run on the nodes of one batch, which C(rollout_batch) lists. C(rollout_order) lists the batches.
    options:
      cluster_rollout_batch:
        type: raw
        default: 1
        description: How many workers are changed together, as a number or as a share such as C(25%).
      cluster_rollout_settle: &settle
        type: int
        default: 10
        description: Seconds for which a changed node must stay healthy.
      cluster_timeout: &timeout
        type: int
        default: 300
        description: Seconds to wait for a node's health.
      rollout_name: &name
        type: str
        required: true
        description: Names the folder in C(/var/lib/cluster-rollout) that a node has while it is half done.
      rollout_needed:
        type: bool
        default: true
        description: Whether this node needs the change. One that is half done is taken anyway, and first.
      rollout_change:
        type: str
        required: true
        description: What changes on this node, for the plan and for a failure.
      rollout_role:
        type: str
        required: true
        description: The role that has the task files.
      rollout_work:
        type: str
        required: true
        description: The task file that changes one node. It must bear being repeated.
      rollout_check:
        type: str
        default: ""
        description: A task file that only reads, played on every node that is due before any is changed.
      rollout_finish:
        type: str
        default: ""
        description: A task file for a node that has been changed and is healthy.
      rollout_undo:
        type: str
        default: ""
        description: A task file for a node that has failed, played once its files are back.
      rollout_files:
        type: list
        elements: str
        default: []
        description: Files and folders that are saved before the work, and put back if it fails.
      rollout_address_files:
        type: list
        elements: str
        default: []
        description: >-
          Those of C(rollout_files) that hold the API's address. A standby shows nothing of them, so if a later control plane fails,
          the earlier ones get these back too.
      rollout_services:
        type: list
        elements: str
        default: []
        description: Units that are restarted after the work, and after files are put back.
      rollout_images:
        type: list
        elements: str
        default: []
        description: Images that the node must have or be able to pull.
      rollout_first:
        type: str
        default: worker
        choices: [worker, control_plane]
        description: The kind of node that is taken first.
      rollout_restarts_api:
        type: bool
        default: true
        description: Whether the work on a control plane restarts its API server, its etcd or the holder of the address.
      rollout_interruption:
        type: str
        default: ""
        description: Why the change must interrupt the API, however many control planes there are.
      rollout_checks_quorum:
        type: bool
        default: true
        description: Whether to refuse a node that the cluster cannot do without.

  health:
    short_description: Wait until a node is healthy
    options:
      cluster_rollout_settle: *settle
      cluster_timeout: *timeout

  recover:
    short_description: Put back the files of a node that a killed rollout left half done
    options:
      rollout_name: *name
      cluster_rollout_settle: *settle
      cluster_timeout: *timeout

  daemon_set:
    short_description: Change a DaemonSet, and put its objects back if its pods fail
    description: Include it on one host. The work registers the task that applies the DaemonSet as C(rollout_applied).
    options:
      rollout_name: {type: str, required: true, description: "The DaemonSet. While it changes, the Secret C(NAME-previous) holds the objects that worked."}
      rollout_namespace: {type: str, required: true, description: Its namespace.}
      rollout_objects: {type: list, elements: dict, required: true, description: "The C(kind) and C(name) of each core object that goes with it."}
      rollout_selector: {type: str, required: true, description: Selects the pods that explain a failure.}
      rollout_pods: {type: int, default: 0, description: "How many pods there must be, if the controller may not know yet."}
      rollout_down: {type: int, default: 0, description: "How many of its nodes are not Ready, and so are not waited for."}
      rollout_timeout: {type: int, required: true, description: "Seconds to wait for the pods. With 0, nothing is awaited or put back."}
      rollout_api_host: {type: str, required: true, description: The host that calls the API server.}
      rollout_change: {type: str, required: true, description: "What changes, for a failure."}
      rollout_role: {type: str, required: true, description: The role that has the task files.}
      rollout_work: {type: str, required: true, description: The task file that applies the objects.}
      rollout_finish: {type: str, default: "", description: A task file that checks more once the pods are ready.}
