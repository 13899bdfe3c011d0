import { UserError } from '../../errors.ts';
import type { ActionPlugin } from '../../python/action-plugin.ts';
import { printedBy } from '../../python/helper.ts';
import { fromPython } from '../../python/plugins-values.ts';
import { asDict } from '../../values/callable.ts';
import { str } from '../../values/python.ts';
import type { TaskOnHost } from '../module-context.ts';
import { failureOf, type Outcome } from '../outcome.ts';
import type { ModuleCall } from '../run-module.ts';
import { Timeout } from '../timeout.ts';
import { Conversation } from './conversation.ts';
import { describeAction } from './description.ts';
import { outcomeOfResult, warningsIn } from './result.ts';
import { ActionSteps } from './steps.ts';

async function converse(steps: ActionSteps, conversation: Conversation, showsDiffs: boolean): Promise<Outcome> {
  const { task, variables, noLog } = steps.on;
  const reply = await conversation.hold();
  const result = fromPython(reply.get('result') ?? null);
  const { exposure } = steps;
  const mask = (text: string): string => exposure?.maskComputed(text) ?? text;
  const { warnings, rest } = printedBy(reply);
  const isHidden = noLog || (result instanceof Map && result.has('_ansible_no_log'));
  for (const warning of [...warnings, ...warningsIn(result)])
    variables.environment.warn(isHidden ? 'A warning was hidden by no_log.' : mask(warning), task.position);
  if (reply.has('error')) {
    const [message, cause] = [str(reply.get('error') ?? ''), conversation.lastError];
    throw new UserError(message, cause && message.includes(cause.message) ? cause : {});
  }
  return { ...(await outcomeOfResult(asDict(result), steps, showsDiffs)), printed: mask(rest) || undefined };
}

/** As `runModule`, for a task whose module is an action plugin. */
export async function runAction(
  call: ModuleCall,
  on: TaskOnHost,
  { timeout = new Timeout(0) }: { readonly timeout?: Timeout } = {},
): Promise<Outcome> {
  let steps: ActionSteps | undefined;
  const outcome = await timeout
    .within(on.variables, async (limited) => {
      const description = await describeAction(call, { ...on, variables: limited });
      const variables = limited.withTemporaryFiles((path) => conversation.isTemporary(path));
      steps = new ActionSteps(call, { ...on, variables });
      const conversation: Conversation = new Conversation(call.module.action as ActionPlugin, steps, description);
      return converse(steps, conversation, description.showsDiffs);
    })
    .catch((error: unknown) => failureOf(error, on.task.position, { changes: steps?.changes ?? [] }));
  if (outcome.status !== 'changed' && !on.task.written.has('changed_when'))
    for (const barrier of steps?.barriers ?? []) on.journal?.barrier(barrier);
  return { ...outcome, delegate: on.delegate?.name, cutShort: outcome.cutShort || steps?.isCutShort };
}
