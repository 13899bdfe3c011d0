import { createHash } from 'node:crypto';
import * as fs from 'node:fs/promises';
import { join } from 'node:path';
import { statIfReachable } from '../controller/files.ts';
import { stateFolder } from '../controller/state-folder.ts';
import type { Finding, HostHealth } from './findings.ts';
import type { StepReport } from './repair.ts';

const REMEMBERED_MS = 60 * 60 * 1000;

/** The fixes that have failed within the last hour, as one file each beside the journals. */
export class FailedFixes {
  private readonly folder = join(stateFolder(), 'failed-fixes');

  /** Hosts of two inventories may have the same name. */
  constructor(private readonly inventories: readonly string[]) {}

  /** `reason` is stored, so it must have been masked. */
  async note({ host, finding, outcome, reason }: StepReport): Promise<void> {
    if (outcome === 'done') await fs.rm(this.pathOf(host, finding), { force: true });
    if (outcome !== 'failed') return;
    await fs.mkdir(this.folder, { recursive: true, mode: 0o700 });
    await fs.writeFile(this.pathOf(host, finding), reason, { mode: 0o600 });
  }

  /** Turns those fixes into advice, unless they are asked for by name. */
  withhold(hosts: readonly HostHealth[], isNamed: (finding: Finding) => boolean = () => false): Promise<HostHealth[]> {
    const judge = async (host: string, finding: Finding): Promise<Finding> => {
      const reason = finding.repairable && !isNamed(finding) ? await this.reasonFor(host, finding) : undefined;
      if (reason === undefined) return finding;
      const fix = `Repair has just tried this and failed: ${reason}\nMend that, and add --only ${finding.check} to try again.`;
      return { ...finding, repairable: false, restarts: undefined, fix };
    };
    return Promise.all(
      hosts.map(async (host) => ({
        ...host,
        findings: await Promise.all(host.findings.map((finding) => judge(host.name, finding))),
      })),
    );
  }

  private async reasonFor(host: string, finding: Finding): Promise<string | undefined> {
    const path = this.pathOf(host, finding);
    const failedAt = (await statIfReachable(path))?.mtimeMs ?? 0;
    return Date.now() - failedAt < REMEMBERED_MS ? fs.readFile(path, 'utf8') : undefined;
  }

  private pathOf(host: string, { check, subject }: Finding): string {
    const key = JSON.stringify([process.cwd(), this.inventories, host, check, subject]);
    return join(this.folder, createHash('sha256').update(key).digest('hex'));
  }
}
