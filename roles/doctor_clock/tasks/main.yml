- name: Note the controller's time
  ansible.builtin.set_fact:
    _doctor_clock_before: "{{ now().timestamp() }}"

- name: Read the host's time
  ansible.builtin.command: date +%s
  register: _doctor_clock_read
  changed_when: false
  check_mode: false
  timeout: "{{ doctor_timeout }}"

# The host read its clock at some moment between the controller's two readings, and only certain skew counts.
- name: Note a difference
  ansible.builtin.set_fact:
    doctor_findings:
      - subject: clock
        summary: The clock is {{ [ahead | float, behind | float] | max | int }} seconds {{ 'ahead of' if ahead | float > 0 else 'behind' }} the controller's
        evidence: It said {{ '%Y-%m-%d %H:%M:%S' | strftime(_doctor_clock_read.stdout | int, utc=true) }} UTC at {{ now(utc=true, fmt='%H:%M:%S') }} UTC.
        fix: "See to the time service, with timedatectl or chronyc tracking. If every host differs alike, the controller's clock is wrong."
  vars:
    ahead: "{{ _doctor_clock_read.stdout | int - now().timestamp() }}"
    behind: "{{ _doctor_clock_before | float - _doctor_clock_read.stdout | int - 1 }}"
  when: "[ahead | float, behind | float] | max > doctor_clock_seconds | float"
