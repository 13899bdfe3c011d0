- hosts: all
  gather_facts: false
  tasks:
    - include_role: {name: kube_vip}
    - include_role: {name: keepalived, tasks_from: api_vip}
    - include_role: {name: keepalived}
    - include_role: {name: local_volumes}
