- name: Included
  assert: {that: true}
