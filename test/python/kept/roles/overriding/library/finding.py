from ansible.module_utils.basic import AnsibleModule

module = AnsibleModule({})
module.exit_json(found=module.get_bin_path("sh"))
