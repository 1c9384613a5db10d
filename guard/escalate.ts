// Asks the table's `escalate_cmd` what the classifier could not tell. Nothing is taken from a reply that breaks a rule.
import * as z from 'zod/mini';
import { Refusal } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { CLASS_NAMES, type Class, DEFAULT_CLASS, namedClass } from '../ladder/classify.ts';
import { checkName, showFindings } from '../ladder/findings.ts';
import type { Job } from '../ladder/job.ts';
import type { Context } from '../ledger/context.ts';
import { uniqueId } from '../ledger/lines.ts';
import { openLog } from '../ledger/logs.ts';
import { environmentFor, maskerOf } from '../ledger/secrets.ts';
import { runProcess } from './process/run.ts';

const abstain = z.strictObject({ abstain: z.string() });

export async function chooseClass(context: Context, goal: string, { position }: Job): Promise<Class> {
  const { classes, kinds } = context.table;
  const menu = CLASS_NAMES.map((id) => ({ id, description: { ...classes, ...kinds }[id].about }));
  const history = position.failures.map(({ rung, test, findings }) => ({
    rung,
    check: checkName(test),
    findings: showFindings(findings),
  }));
  const choice = z.strictObject({ choice: z.strictObject({ id: z.string() }) });
  const why = 'No word of the goal is a strong signal of its class.';
  const reply = await ask(
    context,
    { kind: 'choose', goal, menu, history, why },
    z.union([choice, abstain]),
    '{"choice": {"id": "..."}}',
  );
  if ('abstain' in reply) return DEFAULT_CLASS;
  const chosen = menu.some(({ id }) => id === reply.choice.id) && namedClass(reply.choice.id, 'escalate_cmd');
  if (!chosen)
    throw refusal(
      `chose ${JSON.stringify(reply.choice.id.slice(0, 100))}, which is not on the menu (${CLASS_NAMES.join(', ')})`,
    );
  return chosen;
}

/** Undefined if it abstains. */
export async function askText(context: Context, goal: string, field: string): Promise<string | undefined> {
  const { max_text } = context.table.escalate;
  const text = z.strictObject({ text: z.string().check(z.maxLength(max_text), z.regex(/^[^\r\n]+$/)) });
  const why = `The goal has no words to make a ${field} from.`;
  const reply = await ask(
    context,
    { kind: 'text', goal, field, why },
    z.union([text, abstain]),
    `{"text": "one line of ${max_text} characters at most"}`,
  );
  return 'text' in reply ? reply.text : undefined;
}

const refusal = (fault: string) =>
  new Refusal(`escalate_cmd ${fault}. Nothing was taken from it. Mend the command, or name the class yourself.`);

async function ask<T>(context: Context, request: object, schema: z.ZodMiniType<T>, shape: string): Promise<T> {
  const { table, place, ledger } = context;
  const { max_kib, timeout_seconds } = table.escalate;
  const mask = await maskerOf(context);
  const redact = (_: string, value: unknown) => (typeof value === 'string' ? mask(value) : value);

  const log = openLog(ledger.logFolder(), uniqueId(), table);
  const tooLong = new AbortController();
  let output = Buffer.alloc(0);
  const ending = await runProcess({
    ...{
      argv: table.escalate_cmd,
      cwd: place.cwd,
      log,
      show: false,
      timeoutMs: timeout_seconds * 1000,
      signal: tooLong.signal,
    },
    env: environmentFor(context, 'classifier'),
    input: `${JSON.stringify({ v: 1, ...request }, redact)}\n`,
    onStdout(chunk) {
      if (!tooLong.signal.aborted) output = Buffer.concat([output, chunk]);
      if (output.length > max_kib * 1024) tooLong.abort();
    },
  });
  log.close();

  if (tooLong.signal.aborted) throw refusal(`printed more than ${max_kib} KiB`);
  if (ending.kind === 'timeout') throw refusal(`took more than ${timeout_seconds} s`);
  if (ending.kind === 'missing') throw refusal(`did not start (${ending.message})`);
  if (ending.kind === 'signalled' || ending.code !== 0) throw refusal(`failed; its output is in ${log.path}`);
  const value = parseJson(output.toString().trim());
  if (value === undefined) throw refusal('did not print JSON');
  const { data } = schema.safeParse(value);
  if (!data) throw refusal(`must print exactly ${shape} or {"abstain": "..."}, with no other field`);
  return data;
}
