- name: Start the pods through one control plane
  delegate_to: "{{ _cluster_check_api_host }}"
  run_once: true
  block:
    # Every node has this image, even one that is offline, and kubelet never collects it.
    - name: Find containerd's sandbox image
      ansible.builtin.script: sandbox-image.sh
      register: _cluster_check_sandbox
      changed_when: false
      when: cluster_check_image == ''

    - name: Create the Job that deletes everything if this run is killed
      ansible.builtin.command:
        cmd: "{{ _cluster_check_kubectl }} create --filename=- --output=json"
        stdin: "{{ lookup('ansible.builtin.template', _cluster_check_templates ~ '/expiry.yml.njk') }}"
      register: _cluster_check_expiry
      changed_when: false
      until: _cluster_check_expiry is succeeded
      retries: 10
      delay: 3

    - name: Note the Job's name, which the other objects share
      ansible.builtin.set_fact:
        _cluster_check_job: "{{ (_cluster_check_expiry.stdout | from_json).metadata }}"

    - name: Create the pods and their Service
      ansible.builtin.command:
        cmd: >-
          {{ _cluster_check_kubectl }} apply --server-side --validate=false --filename=-
          --output='jsonpath={.items[?(@.kind=="Service")].spec.clusterIP}'
        stdin: "{{ lookup('ansible.builtin.template', _cluster_check_templates ~ '/workload.yml.njk') }}"
      register: _cluster_check_service
      changed_when: false
      until: _cluster_check_service is succeeded
      retries: 10
      delay: 3

    - name: Wait for the pods
      ansible.builtin.script:
        cmd: >-
          await-pods.sh {{ cluster_check_namespace | quote }} {{ _cluster_check_job.name }} {{ cluster_check_start_timeout | int }}
          {{ _cluster_check_nodes | map('quote') | join(' ') }}
      register: _cluster_check_waited
      changed_when: false

    - name: Note the pods
      ansible.builtin.set_fact:
        _cluster_check_pods: "{{ dict(_pods | map(attribute='node') | zip(_pods)) }}"
        _cluster_check_running: "{{ _pods | selectattr('state', 'eq', 'running') | map(attribute='node') | list }}"
      vars:
        _pods: "{{ _cluster_check_waited.stdout_lines | select('match', '{') | map('from_json') | list }}"
