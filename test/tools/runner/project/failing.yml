- hosts: a,gone
  gather_facts: false
  tasks:
    - name: Reach
      raw: exit 0
- hosts: a
  gather_facts: false
  max_fail_percentage: 0
  tasks:
    - name: Break
      raw: exit 3
    - name: Never
      debug:
