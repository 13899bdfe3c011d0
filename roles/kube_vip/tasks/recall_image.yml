# The manifest may have been lost, and the default image may be one that the host cannot get.
- name: List the images that the host has
  ansible.builtin.script:
    cmd: list-images.sh
  register: _kube_vip_stored
  changed_when: false
  check_mode: false

- name: Go by the image that ran here before
  vars:
    pattern: "/{{ 'keepalived' if _kube_vip_provider == 'keepalived' else 'kube-vip(-iptables)?' }}:[^/]+$"
    stored: "{{ _kube_vip_stored.stdout_lines | map('trim') | select('search', pattern) | list }}"
  block:
    - name: Take it, if there is only one
      ansible.builtin.set_fact:
        _kube_vip_pods: "{{ _kube_vip_pods + [_kube_vip_own_pods | combine({_kube_vip_provider: {'image': stored[0]}}, recursive=true)] }}"
      when: stored | length == 1

    - name: Warn that no manifest tells what ran
      ansible.builtin.debug:
        msg: >-
          Warning: no control plane has a manifest of {{ _kube_vip_provider }}, but this host has {{ stored | join(' and ') }}.
          {{ 'That version is used' if stored | length == 1 else 'The default version is used' }}, unless the inventory sets
          {{ _kube_vip_image_variable }}. All else that it does not set gets the present default.
      when: stored is truthy
