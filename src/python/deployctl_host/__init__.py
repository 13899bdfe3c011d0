"""Runs Python modules on a host. It is written for Python 2.7 too, which ansible-core 2.16 supports there."""
