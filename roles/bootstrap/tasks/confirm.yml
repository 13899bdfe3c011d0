- name: Ask for confirmation
  ansible.builtin.pause:
    prompt: "{{ bootstrap_question }} Type yes to go on"
  register: bootstrap_answer
  run_once: true

- name: Stop without it
  ansible.builtin.fail:
    msg: Nothing was changed. Answer yes, or pass -e cluster_confirm=true.
  when: bootstrap_answer.user_input | default('') | trim | lower != 'yes'
  run_once: true
