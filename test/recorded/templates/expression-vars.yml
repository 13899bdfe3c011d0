replicas: 3
ratio: 0.5
zone: eu-1
unset:
ports: [80, 443]
tags: {tier: web, owner: ops}
lines: "one\ntwo\n"
gappy: [1, "{{ not_there }}"]
partial: {good: 1, bad: "{{ not_there }}"}
siblings: {low: 1, high: "{{ siblings.low + 1 }}"}
counting: [1, "{{ counting[0] + 1 }}"]
relayed: "{{ partial }}"
optional: {mode: "{{ omit }}", path: /x}
as_json: "{{ ports | to_json }}"
as_text: "{{ true | string }}"
bracketed: "{{ '[1]' }}"
blank: "{{ unset }}"
sorted_ports: "{{ ports | sort }}"
deep: {inner: {list: [1]}}
ping: "{{ pong }}"
pong: "{{ ping }}"
rules_a__merge: {allow: [22], limits: {cpu: 1}}
rules_b__merge: {allow: [80], limits: {memory: 2}}
clash_a: {x: 1}
clash_b: {x: 2}
accounts: [{name: a, ssh: {hosts: [h1, h2], port: 22}, shells: [sh]}, {name: b, ssh: {hosts: [h3]}}]
