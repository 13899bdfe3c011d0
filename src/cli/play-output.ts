import type { Listener } from '../engine/events.ts';
import type { Secrets } from '../engine/secrets.ts';
import type { Settings } from '../playbook/settings.ts';
import { hasLiveTerminal, LiveView } from '../report/live.ts';
import { standardScreen } from '../report/screen.ts';
import type { Screen } from '../report/text.ts';
import { watchInterrupts } from './interrupts.ts';
import type { RunWiring } from './open-run.ts';
import { type OutputFlags, wantsJson } from './output-options.ts';
import type { ProjectFlags } from './project-options.ts';

/** A tool that calls a shim may give it a terminal, and reads lines all the same. */
export function isLive(flags: OutputFlags & ProjectFlags): boolean {
  return hasLiveTerminal() && !wantsJson(flags) && !flags.isShim;
}

/** What the commands that play tasks share: Ctrl-C, and on a terminal the live view below their own listeners' output. */
export function watchedPlay(
  flags: OutputFlags & ProjectFlags,
  secrets: Secrets,
  listeners: (screen: Screen, settings: Settings) => readonly { readonly hear: Listener }[],
): Omit<RunWiring, 'playbook'> {
  return {
    secrets,
    followsOutput: isLive(flags),
    ...watchInterrupts((message) => standardScreen(secrets).printError(`\n${message}`, 'yellow')),
    listener(settings) {
      const screen = standardScreen(secrets, settings);
      const view = isLive(flags) ? new LiveView(screen.paint) : undefined;
      view?.open();
      const hearers = listeners(screen, settings);
      return (event) => {
        view?.hear(event);
        for (const hearer of hearers) hearer.hear(event);
      };
    },
  };
}
