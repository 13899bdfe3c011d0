- name: Write
  copy: {content: "new\n", dest: "{{ file }}", mode: "0644"}
  notify: Reload
