- name: Stop if anything is wrong
  when: bootstrap_all_problems | length > 0
  run_once: true
  block:
    # As a list, because only then is each row printed on a line of its own.
    - name: Show the problems
      ansible.builtin.debug:
        msg: "{{ lookup('ansible.builtin.template', bootstrap_templates ~ '/problem-table.txt.njk').splitlines() }}"

    - name: Stop
      ansible.builtin.fail:
        msg: >-
          Nothing was changed, because the preflight found problems with:
          {{ bootstrap_all_problems | map(attribute='check') | unique | join(', ') }}. The table above has the details.
