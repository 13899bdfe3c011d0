servers:
  - {name: s1, zone: east, ports: [80, 443], disk: {size: 10}}
  - {name: s2, zone: west, ports: [], disk: {size: 2.5}, spare: true}
  - {name: s10, zone: east, ports: [22], disk: {size: 7}}
limits: {cpu: 500m, memory: 1Gi, pods: 110}
release: v1.30.2
listing: "NAME   READY\nn1     True\n\nn2     False\n"
unset:
alias: "{{ limits }}"
partly: [1, "{{ nowhere }}"]
day: 2024-02-29
moment: 2024-02-29T10:20:30Z
outcome: {rc: 0, changed: true, failed: false, stdout: '{"items": [{"n": 1}], "ok": true}'}
