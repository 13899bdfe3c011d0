"""The Python side of the bridge to deployctl. It works with ansible-core 2.16 and later."""
