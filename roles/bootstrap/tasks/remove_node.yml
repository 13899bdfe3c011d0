- name: Probe
  ansible.builtin.import_tasks: probe.yml
  ignore_unreachable: true

- name: Choose a control plane that stays
  ansible.builtin.set_fact:
    bootstrap_leader: "{{ (bootstrap_member_control_planes | reject('eq', node) | list + ['']) | first }}"
  run_once: true

- name: Stop if the host cannot be removed
  ansible.builtin.fail:
    msg: "{{ refusals | select | first }}"
  vars:
    refusals:
      - "{{ '' if node in ansible_play_hosts else node ~ ' is not among the hosts of this run: ' ~ ansible_play_hosts | join(', ') }}"
      - "{{ '' if bootstrap_leader else 'No other control plane was found. To delete the whole cluster, play deployctl.cluster.reset.' }}"
      - >-
        {{ '' if node in bootstrap_probed | map(attribute='name') or cluster_remove_force | bool
           else node ~ ' cannot be reached. If it is off for good, pass -e cluster_remove_force=true.' }}
  when: refusals | select | list | length > 0
  run_once: true

- name: Confirm
  ansible.builtin.import_tasks: confirm.yml
  vars:
    bootstrap_question: "This takes {{ node }} out of the cluster and wipes Kubernetes from it."
  when: not cluster_confirm | bool

- name: Remove the host
  any_errors_fatal: true
  environment: "{{ bootstrap_environment }}"
  block:
    # Pods on a dead host never finish terminating, so those are not waited for.
    - name: Drain the node
      ansible.builtin.command: >-
        kubectl --server={{ bootstrap_leader_url }} drain {{ node | quote }} --ignore-daemonsets --delete-emptydir-data
        --timeout={{ cluster_timeout | int }}s --force={{ cluster_remove_force | bool | lower }}
        {{ '' if bootstrap_host is defined else '--skip-wait-for-delete-timeout=1' }}
      delegate_to: "{{ bootstrap_leader }}"
      register: bootstrap_drain
      changed_when: bootstrap_drain.rc == 0
      failed_when: bootstrap_drain.rc != 0 and 'Error from server (NotFound)' not in bootstrap_drain.stderr
      when: inventory_hostname == node

    - name: Take it out
      ansible.builtin.include_tasks: take_out.yml
      vars:
        bootstrap_has_cluster: true
        bootstrap_wipe_mode: delete
      when: inventory_hostname == node

    - name: Delete its unclaimed local volumes
      ansible.builtin.script:
        cmd: release-volumes.sh {{ bootstrap_leader_url }} {{ node | quote }}
      delegate_to: "{{ bootstrap_leader }}"
      register: bootstrap_volumes
      changed_when: bootstrap_volumes.stdout_lines | select('match', 'deleted ') | list | length > 0
      until: bootstrap_volumes is succeeded
      retries: "{{ bootstrap_retries }}"
      delay: "{{ bootstrap_retry_delay }}"
      when: inventory_hostname == node

    - name: Name those that are claimed
      ansible.builtin.debug:
        msg: "Warning: pods that use these volumes cannot run without {{ node }}: {{ claimed | join(', ') }}. Delete their claims to start them afresh."
      vars:
        claimed: "{{ bootstrap_volumes.stdout | default('') | regex_findall('claimed (.*[)])') }}"
      when: claimed | length > 0

    - name: Close its firewall
      ansible.builtin.include_tasks: close_firewall.yml
      when: inventory_hostname == node and bootstrap_host is defined

    - name: Drop the routes to it
      ansible.builtin.include_tasks: routed_network.yml
      vars:
        bootstrap_awaited_nodes: []
      when: inventory_hostname != node and inventory_hostname in bootstrap_members and cluster_pod_network == 'routed'
