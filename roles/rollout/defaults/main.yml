cluster_rollout_batch: 1
cluster_rollout_settle: 10

rollout_needed: true
rollout_check: ""
rollout_finish: ""
rollout_undo: ""
rollout_files: []
rollout_address_files: []
rollout_services: []
rollout_images: []
rollout_first: worker
rollout_restarts_api: true
rollout_interruption: ""
rollout_checks_quorum: true
rollout_pods: 0
rollout_down: 0
