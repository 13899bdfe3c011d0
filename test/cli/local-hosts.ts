/** Three hosts that are all this machine. `web1` and `web2` are alike. */
export const LOCAL_HOSTS = `[web]
web1 tier=front
web2 tier=front
[db]
db1 tier=back
[all:vars]
ansible_connection=local
`;
