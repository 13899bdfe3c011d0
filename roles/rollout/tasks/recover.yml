- name: Put back what a killed run left half done
  environment: "{{ _rollout_environment }}"
  block:
    - name: Put the previous files back
      ansible.builtin.script:
        cmd: files.sh restore
      vars:
        deployctl_effect: put back the files that a killed run has replaced

    - name: See the node healthy again
      ansible.builtin.import_tasks: health.yml
  always:
    # Also if it is not: the next run may bring what mends it.
    - name: Drop the saved files
      ansible.builtin.script:
        cmd: files.sh forget
      changed_when: false
