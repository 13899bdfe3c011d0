import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { findProgram, toolsFolder } from '../../lab/tools.ts';
import { Project } from '../../project.ts';
import { CLASSIC, MODERN, type Oracle, prepareOracle } from '../../recorded/oracle.ts';
import type { PlayCase } from './draft.ts';
import { type Observation, observe, type Runner } from './observe.ts';

const ANSWERS = join(dirname(toolsFolder), 'compare-plays');
const SERVER = fileURLToPath(new URL('forking_ansible.py', import.meta.url));
/** Raise it when `observe` looks at more, so that no stored answer counts. */
const ANSWER_FORMAT = 1;

interface Server {
  readonly run: Runner;
  stop(): void;
}

/** The plays need nothing but ansible-core, so any installation of the right release will do. */
async function pythonOf(oracle: Oracle): Promise<string> {
  const ofProgram = (program: string | undefined): string | undefined => {
    const banner = (program && spawnSync(program, ['--version'], { encoding: 'utf8' }).stdout) ?? '';
    return banner.includes(`[core ${oracle.core}.`)
      ? /^\s*python version = .*\((\/.+)\)$/m.exec(banner)?.[1]
      : undefined;
  };
  const python = ofProgram(findProgram('ansible-playbook')) ?? ofProgram(await prepareOracle(oracle));
  if (!python) throw new Error(`There is no ansible-core ${oracle.core} to compare with.`);
  return python;
}

async function startServer(classic: boolean): Promise<Server> {
  const python = await pythonOf(classic ? CLASSIC : MODERN);
  const { folder, home } = new Project();
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LC_ALL: 'C.UTF-8',
    ANSIBLE_PIPELINING: 'true',
    ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3',
    ANSIBLE_INTERNAL_POLL_INTERVAL: '0.005',
  };
  const child = spawn(python, [SERVER], { cwd: folder, env, stdio: ['pipe', 'pipe', 'inherit'] });
  child.on('close', () => rmSync(dirname(folder), { recursive: true }));
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async run(project, args) {
      const [stdout, stderr] = [join(home, 'stdout'), join(home, 'stderr')];
      child.stdin.write(`${JSON.stringify({ folder: project.folder, args, stdout, stderr })}\n`);
      const reply = await replies.next();
      if (reply.done) throw new Error(`${SERVER} has ended.`);
      return {
        exitCode: Number(reply.value),
        stdout: readFileSync(stdout, 'utf8'),
        stderr: readFileSync(stderr, 'utf8'),
      };
    },
    stop: () => child.stdin.end(),
  };
}

/** Real Ansible, which is asked one case at a time, and no case twice. */
export class PlayOracle {
  private readonly servers = new Map<boolean, Server>();

  async answer(given: PlayCase): Promise<Observation> {
    const identity = JSON.stringify([ANSWER_FORMAT, given.classic ? CLASSIC : MODERN, given]);
    const path = join(ANSWERS, `${createHash('sha256').update(identity).digest('hex')}.json`);
    if (existsSync(path)) return JSON.parse(readFileSync(path, 'utf8'));
    const server = this.servers.get(given.classic) ?? (await startServer(given.classic));
    this.servers.set(given.classic, server);
    const { seen } = await observe(given, server.run);
    mkdirSync(ANSWERS, { recursive: true });
    writeFileSync(path, JSON.stringify(seen));
    return seen;
  }

  close(): void {
    for (const server of this.servers.values()) server.stop();
  }
}
