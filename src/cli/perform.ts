import { excerptAt } from '../engine/excerpt.ts';
import { exitCodeFor } from '../engine/exit-codes.ts';
import { Secrets } from '../engine/secrets.ts';
import { Findings, messageOf, UserError } from '../errors.ts';
import { formatProblem, type Located } from '../report/problems.ts';
import { standardScreen } from '../report/screen.ts';
import type { PlainObject } from '../values/plain.ts';
import { jsonIndent, type OutputFlags, wantsJson } from './output-options.ts';

type ErrorFormat = (problem: Located) => string | Promise<string>;

async function describe(error: unknown, format: ErrorFormat): Promise<string> {
  if (error instanceof Findings)
    return (await Promise.all(error.findings.map((each) => describe(each, format)))).join('\n\n');
  if (error instanceof UserError) {
    const { message, position, hint } = error;
    return format({ message, position, hint, excerpt: position && (await excerptAt(position)) });
  }
  // Errors of the operating system have a code; anything else is ours.
  if (error instanceof Error && 'code' in error) return formatProblem({ message: error.message });
  const trace = process.env.DEPLOYCTL_DEBUG && error instanceof Error ? error.stack : undefined;
  const hint = trace ?? 'This is a defect in deployctl. Please report it; DEPLOYCTL_DEBUG=1 shows where it arose.';
  return formatProblem({ message: messageOf(error), hint });
}

function errorDocument(error: unknown, secrets: Secrets): PlainObject {
  const errors = (error instanceof Findings ? error.findings : [error]).map((each) => {
    const { position, hint } = each instanceof UserError ? each : { position: undefined, hint: undefined };
    return {
      message: secrets.maskText(messageOf(each)),
      position: position && { ...position },
      hint: hint && secrets.maskText(hint),
    };
  });
  return { type: 'error', exitCode: exitCodeFor(error), errors };
}

/**
 * Runs a command, which gives its exit code or throws. What it adds to `secrets` is masked in its error. Where `output`
 * asks for JSON, the error is printed as that too.
 */
export async function perform(
  command: (secrets: Secrets) => Promise<number | undefined>,
  output: OutputFlags = {},
  format: ErrorFormat = formatProblem,
): Promise<void> {
  const secrets = new Secrets();
  try {
    process.exitCode = (await command(secrets)) ?? 0;
  } catch (error) {
    const screen = standardScreen(secrets);
    screen.printError(await describe(error, format), 'red');
    if (wantsJson(output))
      screen.print((await import('../report/json.ts')).jsonDocument(errorDocument(error, secrets), jsonIndent(output)));
    process.exitCode = exitCodeFor(error);
  }
}
