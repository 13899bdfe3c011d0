sizes: [5, 2, 8, 2]
fruit: [plum, Date, apple, date]
tree: [1, [2, [null, 'None', 'null', [3]]], 4]
settings: {retries: 3, Mode: fast, limits: {cpu: 2, ports: [80, 443]}}
disks:
  - {id: sda, size: 100, pool: Fast, tags: [boot, os]}
  - {id: sdb, size: 400, pool: slow, tags: [], spare: true}
  - {id: sdc, size: 250, pool: fast, tags: [data]}
shared: &shared {x: [1]}
twice: {first: *shared, second: *shared}
by_template: {first: "{{ shared }}", second: "{{ shared }}"}
partly: {good: 1, bad: "{{ missing }}"}
partly_list: [1, "{{ missing }}", 3]
day: 2024-02-29
moment: 2024-02-29T10:20:30.5+02:00
plain_moment: 2024-02-29 10:20:30
lines: "one\n\n  two\nthree\n"
greek: "αβγ Ünï 🙂"
prose: "The quick brown fox, well-known and long-lived, jumps over supercalifragilistic dogs.\nThen rests."
odd_texts: ['', ' a', 'a: b', '- x', '#x', 'yes', '1.5', '0o7', '1e3', null, '~', "it's", "a\tb", '2024-01-01', '=', 'a,b', '*x']
addresses: [192.0.2.1, host.example, '::1', '', 192.168.32.0/24, 'fe80::100/10', 10.1.2.3/8, 8.8.8.8, '2001:db8::/64', true]
samples: [192.0.2.7, 10.1.2.3/24, 10.1.2.0/24, 10.1.2.255/24, 8.8.8.8/32, 9.9.9.0/31, 9.9.9.1/31, 127.0.0.1/8, 224.0.0.9, 169.254.1.1, 100.64.0.1, '2a00:1::5/64', 'fd00::/120', '::1', 'fe80::1', '::ffff:1.2.3.4', '2002:808:808::1', nope]
