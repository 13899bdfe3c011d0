- name: Bring the backup to the controller
  any_errors_fatal: true
  vars:
    folder: "{{ backup_path | dirname }}/.{{ backup_path | basename }}.partial"
    backup_paths: ["{{ backup_path }}", "{{ folder }}"]
  block:
    - name: Make a private folder beside the file
      ansible.builtin.import_tasks: archive.yml
      vars:
        backup_action: begin

    - name: Take and verify the snapshot
      ansible.builtin.script:
        cmd: take.sh pack
      environment: "{{ bootstrap_environment | combine({'NODE': inventory_hostname}) }}"
      register: _backup_packed
      changed_when: false

    - name: Warn of files that are not in the backup
      ansible.builtin.debug:
        msg: "Warning: the API server needs {{ unsaved | join(', ') }}, which {{ inventory_hostname }} does not have at that path. Save it yourself."
      vars:
        unsaved: "{{ _backup_packed.stdout_lines | default([]) | select('match', 'unsaved ') | map('replace', 'unsaved ', '') | list }}"
      when: unsaved | length > 0

    # Ansible would show the content.
    - name: Fetch the backup
      ansible.builtin.fetch:
        src: "{{ bootstrap_folder }}/backup/backup.tar.gz"
        dest: "{{ folder }}/backup.tar.gz"
        flat: true
      no_log: true
      changed_when: false

    - name: Verify the file and put it in place
      ansible.builtin.import_tasks: archive.yml
      vars:
        backup_action: seal
  always:
    - name: Remove the private folder
      ansible.builtin.import_tasks: archive.yml
      vars:
        backup_action: end

    - name: Remove the host's copy
      ansible.builtin.script:
        cmd: take.sh clear
      environment: "{{ bootstrap_environment }}"
      changed_when: false
