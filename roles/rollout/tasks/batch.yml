- name: Change {{ rollout_batch | join(', ') }}
  ansible.builtin.include_tasks: node.yml
  when: inventory_hostname in rollout_batch

- name: Stop at a failure
  ansible.builtin.fail:
    msg: >-
      {{ (failures + lost) | join(' ') }} The rollout has stopped, and no further node was touched.
      {{ 'Whatever else has changed stays on ' ~ done | join(', ') ~ ' until another run.' if done else '' }}
  vars:
    done: "{{ rollout_order[: rollout_order.index(rollout_batch)] | flatten }}"
    failures: "{{ rollout_batch | map('extract', hostvars, '_rollout_failure') | select | list }}"
    lost: >-
      {{ rollout_batch | reject('in', ansible_play_hosts) | map('regex_replace', '$', ' was lost half way. The next run begins with it.')
         | list }}
  when: failures | length > 0 or lost | length > 0
  run_once: true
  any_errors_fatal: true
