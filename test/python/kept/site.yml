- hosts: all
  become: true
  gather_facts: false
  vars:
    other:
      TZ: EAST-9
      LC_ALL: C
      PYTHONIOENCODING: latin-1
      PYTHONPATH: /srv/packages
      HOME: /srv
      TMPDIR: /var/tmp
      https_proxy: "it's $here"
  tasks:
    - name: Find the interpreter
      python: {code: "import sys; value = sys.executable"}
      register: real
    - name: Put it behind a wrapper, which is started anew for each call
      shell: |
        printf '#!/bin/sh\nexec %s "$@"\n' {{ real.value }} > /srv/wrapped
        printf '#!/bin/sh\nexec %s "$@" 5<&- 6<&-\n' {{ real.value }} > /srv/closing
        chmod +x /srv/wrapped /srv/closing
        ln -sf {{ real.value }} /srv/python
    - {state: , register: fresh, vars: {ansible_python_interpreter: /srv/closing}}
    - {state: , register: fresh_other, vars: {ansible_python_interpreter: /srv/closing}, environment: "{{ other }}"}
    - {state: , register: wrapped, vars: {ansible_python_interpreter: /srv/wrapped}, loop: [1, 2]}
    - {state: , register: kept_other, environment: "{{ other }}"}
    - {state: , register: before}
    - name: Leak
      python:
        code: |
          import json, signal, subprocess, threading, time
          from ansible.module_utils import basic
          basic.leaked = open("/etc/passwd")
          json.loads = len
          os.chdir("/etc")
          os.umask(0o777)
          os.environ["LEAKED"] = "yes"
          signal.signal(signal.SIGTERM, signal.SIG_IGN)
          thread = threading.Thread(target=time.sleep, args=[600])
          thread.daemon = True
          thread.start()
          subprocess.Popen(["true"])
    - name: Crash
      python: {code: "{{ item }}"}
      loop: ["import ctypes; ctypes.string_at(0)", "os._exit(7)", "raise SystemExit('no')", "1 / 0", "os.kill(os.getpid(), 2)"]
      register: crashes
      ignore_errors: true
    - {state: , register: after}
    - name: A fork starts as a new process does
      assert:
        that:
          - before.state == fresh.state
          - after.state == fresh.state
          - kept_other.state == fresh_other.state
          - kept_other.state.locale[2][0] == 'EAST'
          - before.parent == after.parent != kept_other.parent
          - wrapped.results[0].parent != wrapped.results[1].parent
          - (crashes.results | map(attribute='rc') | list)[:4] == [139, 7, 1, 1]
          - "'ZeroDivisionError' in crashes.results[3].msg and 'KeyboardInterrupt' in crashes.results[4].msg"

    - name: Leave work for the end of the process
      python: {code: "{{ item }}"}
      loop:
        - "import atexit; atexit.register(os.mkdir, '/srv/atexit')"
        - "import sys; sys.unclosed = open('/srv/unclosed', 'w'); sys.unclosed.write('flushed')"
        - "import threading; threading.Timer(0.1, os.mkdir, ['/srv/thread']).start()"
        - "import subprocess; open('/srv/daemon', 'w').write(str(subprocess.Popen(['setsid', 'sleep', '600']).pid))"
    - {python: {code: "import random; value = random.random()"}, loop: [1, 2], register: chance}
    - name: Send and return text of each kind and size
      python: {code: "import sys; value = module.params['data']; sys.stderr.write('e' * len(value))", data: "{{ item }}"}
      loop: ["\\c \\0101 %s 'é' \"\n\t$x ", "{{ 'x' * 20000 }}", "{{ 'y' * 300000 }}"]
      loop_control: {label: ""}
      register: echoed
    - {python: {code: "import time; os.kill(os.getppid(), 9); time.sleep(0.1)"}, register: parricide, ignore_errors: true}
    - name: Lose a long answer on its way
      environment: {PATH: "/srv/broken:/usr/bin:/bin"}
      block:
        - shell: mkdir /srv/broken && ln -s /bin/false /srv/broken/head
        - {python: {code: "value = 'x' * 5000"}, register: lost, failed_when: lost.value is defined}
        - {python: {code: "value = 'own'"}, register: following, failed_when: following.value != 'own'}
    - {python: {code: "import subprocess; subprocess.call(['sleep', '601'])"}, timeout: 1, register: late, ignore_errors: true}
    - {python: {code: "value = 5"}, async: 60, poll: 1, register: job}
    - {respawning: {interpreter: /srv/python}, register: respawned}
    - python:
        code: |
          daemon = "/proc/%s/cmdline" % open("/srv/daemon").read()
          value = [os.path.isdir("/srv/atexit"), open("/srv/unclosed").read(), os.path.isdir("/srv/thread"), open(daemon).read()]
          os.kill(int(open("/srv/daemon").read()), 9)
      register: left
    - name: A fork ends as a new process does
      assert:
        that:
          - left.value[:3] == [true, 'flushed', true] and 'sleep' in left.value[3]
          - chance.results[0].value != chance.results[1].value
          - echoed.results | map(attribute='value') | list == echoed.results | map(attribute='item') | list
          - "'was killed' in parricide.msg and late.failed and job.value == 5"
          - respawned.interpreter == '/srv/python' and respawned.word == 'hello'

    - name: What is installed meanwhile is seen
      environment: "{{ other }}"
      block:
        - python: &marked {code: "import sys; value = getattr(sys, 'mark', None)"}
          register: unmarked
        - shell: mkdir /srv/packages && echo 'import sys; sys.mark = 1' > /srv/packages/sitecustomize.py
        - {python: *marked, register: installed}
        - shell: echo 'sys.mark = 2' >> /srv/packages/sitecustomize.py
        - {python: *marked, register: upgraded}
    - {python: *marked, register: plain}
    - {python: {code: "import site; value = site.getsitepackages()[0]"}, register: site}
    - {shell: "mkdir -p {{ site.value }} && echo 'import sys; sys.mark = 3' > {{ site.value }}/mark.pth"}
    - {python: *marked, register: system_wide}
    - {shell: "mkdir -p /etc/crypto-policies/back-ends && echo > /etc/crypto-policies/back-ends/opensslcnf.config"}
    - {python: *marked, register: policy, failed_when: policy.parent == system_wide.parent}
    - {command: hostname renamed}
    - {state: , register: renamed}
    - name: More environments than interpreters
      python: {code: "value = os.environ['N']"}
      environment: {N: "{{ item }}"}
      loop: [a, b, c, d, e, a]
      register: many
    - {lineinfile: {path: /etc/environment, line: LOGIN=new, create: true}}
    - {python: {code: "value = os.environ.get('LOGIN')"}, register: login, become: false}
    - assert:
        that:
          - "[unmarked.value, installed.value, upgraded.value, plain.value] == [none, 1, 2, none]"
          - system_wide.value == 3 and renamed.parent != policy.parent
          - many.results | map(attribute='value') | join == 'abcdea'
          - login.value == 'new'

    - {python: {code: pass}}
    - {include_role: {name: overriding}}
    - {assert: {that: overridden.found == 'own'}}

    - {user: {name: passing}}
    - {python: {code: pass}, become_user: passing}
    - name: No process of that user is left to make this fail
      command: userdel passing
