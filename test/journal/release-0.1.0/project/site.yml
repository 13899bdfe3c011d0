- hosts: all
  become: true
  gather_facts: false
  environment: {LOG: /var/tmp/commands}
  vars:
    wanted: true
    names: [a, b]
    literal: !unsafe "{{ not a template }}"
    greeting: "hello {{ names | join('+') }}"
  module_defaults:
    lineinfile: {path: /srv/lines}
  handlers:
    - {name: note, shell: 'echo "handler {{ first.stdout }}" >> $LOG'}
  roles:
    - {role: web, when: wanted | bool}
  tasks:
    - name: First
      shell: echo first | tee -a $LOG
      register: first
      when: [wanted, "names | length > 1"]
      changed_when: first.rc == 0
      failed_when: "'first' not in first.stdout"
      notify: note
    - name: Items
      shell: echo item {{ item }} | tee -a $LOG
      loop: "{{ names + ['skipped'] }}"
      when: item != 'skipped'
      register: looped
    - set_fact: {ratio: 1.5, counts: {1: one}, said: "{{ greeting }} {{ literal }}"}
    - assert: {that: ratio > 1}
    - {include_tasks: included.yml, loop: "{{ names }}"}
    - when: wanted
      block:
        - shell: echo failing >> $LOG; false
      rescue:
        - shell: echo rescued >> $LOG
    - file: path=/srv/{{ item }} state=directory mode=0750
      with_items: [data, new/deep]
    - {lineinfile: {line: "{{ item }}"}, loop: [two, three]}
    - file: {path: /srv/attributes, owner: ops, mode: "0600"}
    - file: {path: "/srv/{{ item }}", state: absent}
      loop: [old, tree]
    - file: {src: conf, dest: /srv/link, state: link}
    - ansible.posix.mount: {src: /srv/data, path: /srv/mounted, fstype: none, opts: bind, state: mounted}
    - kubernetes.core.k8s:
        definition:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: made, namespace: default}, data: {k: new}}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: edited, namespace: default}, data: {k: new}}
      run_once: true
    - {name: Gate, command: test -e /var/tmp/gate}
    - name: Last
      copy:
        dest: /srv/last
        content: "{{ first.stdout }}, {{ looped.results[1].stdout }}, {{ ratio }}, {{ counts[1] }}, {{ said }}"
