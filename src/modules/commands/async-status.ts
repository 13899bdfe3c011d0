import { runCommand } from '../changes/command.ts';
import { defineModule, ModuleFailure } from '../contract.ts';
import { jobNamed, readJob, removalScript, runningJob } from './jobs.ts';

export default defineModule({
  name: 'ansible.builtin.async_status',
  refusesAsync: true,
  summary: 'Tells how a task that was started with `async` and `poll: 0` is doing.',
  parameters: {
    jid: { type: 'str', required: true, description: "The task's `ansible_job_id`." },
    mode: {
      type: 'str',
      default: 'status',
      choices: ['status', 'cleanup'],
      description: "`cleanup` removes the job's files.",
    },
  },
  returns: {
    started: 'Whether the job has started.',
    finished: "Whether it has ended. If so, the module's own return values are there too.",
    erased: 'What `cleanup` removed.',
  },
  async plan({ jid, mode }, context) {
    const job = await jobNamed(jid, context.host, context.templar);
    const carried = context.jobs?.collect(jid);
    const result = carried ? (carried.result ?? runningJob(job)) : await readJob(context.host, job);
    if (!result)
      throw new ModuleFailure('could not find job', {
        ansible_job_id: jid,
        started: true,
        finished: true,
        stdout: '',
        stderr: '',
      });
    if (mode === 'status') return { result, reportedDiffs: () => carried?.diffs ?? [] };
    return {
      changes: [runCommand(`remove the files of job ${jid}`, removalScript(job))],
      result({ applied }) {
        if (applied) context.jobs?.forget(jid);
        return { ...runningJob(job), results_file: undefined, started: false, changed: false, erased: job.folder };
      },
    };
  },
});
