import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { createHost } from '../../src/host/host.ts';
import { planRollback } from '../../src/host/undo/rollback.ts';
import { ConnectionPool } from '../../src/transport/pool.ts';
import { lines, sh } from '../../src/transport/script.ts';
import { runModule } from '../modules/run-module.ts';

/** One way into a host for a test file. `open()` gives each test a folder of its own there. */
export function useMachine(target?, become?) {
  const scratch = mkdtempSync(join(tmpdir(), 'deployctl-files-'));
  const pool = new ConnectionPool({ warn() {} });
  const connection = pool.get(target ?? { kind: 'local', folder: scratch });
  afterAll(async () => {
    await pool.closeAll();
    rmSync(scratch, { recursive: true });
  });
  return async (setup = ':') => {
    const script = sh`mktemp -d ${target ? '/tmp' : scratch}/site.XXXXXX`;
    const root = (await connection.request({ script }, become)).stdout;
    const site = new Site(connection, become, root.toString().trim(), mkdtempSync(join(scratch, 'controller-')));
    await site.sh(setup);
    return site;
  };
}

/** A folder on a host, in which relative paths start, with a place of its own for undo records. */
export class Site {
  requests = 0;
  unrecorded = [];
  undoRun;

  constructor(
    real,
    readonly become,
    readonly root,
    readonly controllerFolder,
  ) {
    this.folder = `${root}/work`;
    const start = `umask 022; XDG_STATE_HOME=${root}/state; [ -d ${this.folder} ] || mkdir ${this.folder}; cd ${this.folder}`;
    this.connection = {
      target: real.target,
      request: (request, as) => {
        this.requests++;
        return real.request(
          {
            ...request,
            script: lines([sh`eval ${start}`, request.script]),
          },
          as,
        );
      },
    };
  }

  host(more = {}) {
    const undo = this.undoRun && { run: this.undoRun, onUnrecorded: (summary) => this.unrecorded.push(summary) };
    return createHost({ connection: this.connection, become: this.become, environment: {}, undo, ...more });
  }

  async sh(code) {
    const { status, stdout, stderr } = await this.host().run(sh`set -e; eval ${code}`);
    if (status !== 0) throw new Error(`${code}\nended with ${status}: ${stderr}`);
    return stdout;
  }

  /** A module's result, failed or not. */
  attempt(name, args, overrides = {}) {
    const templar = {
      variable: (variable) => (variable === 'ansible_async_dir' ? `${this.root}/jobs` : undefined),
      requireFile: async (_, file) => (isAbsolute(file) ? file : join(this.controllerFolder, file)),
    };
    return runModule(this.host(), name, args, {
      templar,
      templates: {},
      playbookFolder: this.controllerFolder,
      ...overrides,
    });
  }

  async run(name, args, overrides) {
    const result = await this.attempt(name, args, overrides);
    expect(result.failed, result.msg).toBe(false);
    return result;
  }

  async countRequests(work) {
    const before = this.requests;
    await work();
    return this.requests - before;
  }

  /** Names, kinds, modes, owners, link targets and contents of all that the folder holds. */
  snapshot() {
    return this.sh(`{ find . -exec stat -c '%N %F %a %u:%g' {} +; find . -type f -exec sha1sum {} +; } | sort`);
  }

  /** Rolls the runs back, checks that each step went as foreseen, and gives what happened. */
  async rollBack(runs = [this.undoRun], reversers = {}, users = [this.host()], options = {}) {
    const before = await this.snapshot();
    const { steps } = await planRollback(users, runs, reversers, options);
    expect(await this.snapshot()).toBe(before);
    const findings = [];
    for (const step of steps) findings.push(await step.perform());
    expect(findings).toEqual(steps.map(({ forecast }) => forecast));
    return findings;
  }
}
