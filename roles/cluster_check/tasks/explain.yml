- name: Look for the cause on the nodes that failed or were not reached
  ansible.builtin.script:
    cmd: >-
      diagnose.sh {{ 'pods' if _senders else _cluster_check_result.step }}
      {{ _others | zip(_others | map('extract', _cluster_check_pods, 'address')) | map('join', '=') | map('quote') | join(' ') }}
  vars:
    _senders: "{{ _cluster_check_failures | selectattr('unreached', 'contains', _cluster_check_node) | map(attribute='node') | list }}"
    _others: "{{ (_cluster_check_result.unreached + _senders) | unique | list }}"
  register: _cluster_check_diagnosis
  changed_when: false
  when: _cluster_check_result.step != '' or _senders | length > 0

- name: Note the causes
  ansible.builtin.set_fact:
    _cluster_check_causes: >-
      {{ [_cluster_check_node] | product(_cluster_check_diagnosis.stdout_lines | default([]) | select('match', 'cause '))
         | map('join', ': ') | map('replace', ': cause ', ': ', 1) | list }}

- name: Look for a DNS server that is ready
  ansible.builtin.command: >-
    kubectl --request-timeout=30s --namespace=kube-system get pods --selector=k8s-app=kube-dns
    --output='jsonpath={range .items[*]}{.status.conditions[?(@.type=="Ready")].status} {.spec.nodeName}{"\n"}{end}'
  delegate_to: "{{ _cluster_check_api_host }}"
  run_once: true
  register: _cluster_check_dns_pods
  changed_when: false
  failed_when: false

- name: List the likely causes
  ansible.builtin.set_fact:
    _cluster_check_likely: "{{ lookup('ansible.builtin.template', _cluster_check_templates ~ '/causes.txt.njk').splitlines() }}"
  run_once: true

- name: Show what failed, and why
  ansible.builtin.debug:
    msg:
      failures: "{{ _cluster_check_failures | map(attribute='symptom') | list }}"
      likely causes: "{{ _cluster_check_likely }}"
  run_once: true

- name: Stop, because the cluster does not work
  ansible.builtin.fail:
    msg: >-
      {{ _cluster_check_result.symptom }}. Likely cause: {{ (_cluster_check_causes or _cluster_check_likely) | first }}
      (All are listed above. To check again, play with --tags cluster_check; to do without, set cluster_check_enabled to false.)
  any_errors_fatal: true
  when: _cluster_check_result.step != ''
