"""Runs Python plugins for deployctl, through the Ansible that this interpreter belongs to."""

from deployctl_helper.server import main

main()
