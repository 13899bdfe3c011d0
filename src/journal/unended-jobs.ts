import { type Consent, listed } from './consent.ts';
import { hostOf, type Progress, type Work } from './progress.ts';

/** The steps and items that are played again, because a job that their task had started went down with the run. */
export async function owingJobs({ journal, steps, unfinished }: Progress, consent: Consent): Promise<Set<Work>> {
  const records = journal.all('job');
  const ended = new Set(records.filter(({ state }) => state === 'ended').map(({ id }) => id));
  const ownWork = [...steps.filter(({ carried }) => !carried), ...unfinished.filter(({ type }) => type === 'item')];
  const workOf = (jobs: typeof records): Work[] =>
    ownWork.filter((work) => jobs.some(({ task, host }) => task === work.task && host === work.host));
  const owing = workOf(records.filter(({ id }) => !ended.has(id)));
  // All of a loop's jobs start again, so one that has ended counts too.
  const risky = workOf(records.filter(({ state }) => state === 'acting')).filter((work) => owing.includes(work));
  if (risky.length === 0) return new Set(owing);
  const answer = await consent.settle({
    reason: `a job of ${listed(risky.map(({ name }) => `'${name}'`))} was cut short on ${listed(risky.map(hostOf))}, and may have done its work in whole, in part or not at all`,
    repeat: 'start it again',
    skip: 'count it as done',
  });
  return new Set(answer === 'repeat' ? owing : owing.filter((work) => !risky.includes(work)));
}
