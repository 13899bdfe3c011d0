import { setTimeout as sleep } from 'node:timers/promises';
import { DateTime } from '../../values/datetime.ts';
import { SECRET, traced } from '../../values/origin.ts';
import { defineModule } from '../contract.ts';

export default defineModule({
  name: 'ansible.builtin.pause',
  summary: 'Wait for a time, or for the operator',
  notes: ['Without a terminal, a pause that has no time limit warns and goes on.'],
  parameters: {
    seconds: { type: 'float', description: 'How long to wait; at least one second.' },
    minutes: { type: 'float', description: 'How long to wait.' },
    prompt: { type: 'str', description: 'The text to show.' },
    echo: { type: 'bool', default: true, description: 'Show what is typed.' },
  },
  returns: {
    user_input: 'What was typed.',
    delta: 'The seconds waited.',
    start: 'When it began.',
    stop: 'When it ended.',
  },
  mutuallyExclusive: [['minutes', 'seconds']],
  controllerOnly: true,
  oncePerPlay: true,
  async plan({ seconds, minutes, prompt, echo }, context) {
    const [start, began] = [DateTime.now(false).toString(), Date.now()];
    const duration = minutes === undefined ? seconds : Math.trunc(minutes) * 60;
    let answer: string | undefined = '';
    if (duration === undefined) {
      answer = await context.prompt(`${prompt ?? 'Press enter to continue, Ctrl+C to interrupt'}: `, { echo });
      if (answer === undefined) context.warn('Not waiting for response to prompt as stdin is not interactive');
      else if (!echo) {
        context.templates.markSecret(answer);
        context.templates.noteSecret?.(traced(answer, SECRET), false);
      }
    } else {
      const whole = Math.max(1, Math.trunc(duration));
      context.progress(prompt ?? `pausing for ${whole} seconds`);
      await sleep(whole * 1000, undefined, { signal: context.signal });
    }
    const waited = (Date.now() - began) / 1000;
    const stdout = `Paused for ${seconds === undefined ? `${(waited / 60).toFixed(2)} minutes` : `${waited.toFixed(2)} seconds`}`;
    const stop = DateTime.now(false).toString();
    return {
      result: { rc: 0, stdout, stderr: '', start, stop, delta: Math.trunc(waited), echo, user_input: answer ?? '' },
    };
  },
});
