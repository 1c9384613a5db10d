// What a person types inside a client: `/rungs`, and their own choice of model.
import { isRefusal, Refusal } from '../base/errors.ts';
import { plural } from '../base/text.ts';
import type { EventOf, Reply } from '../clients/client.ts';
import { evidence, grantFacts, spendLine } from '../ladder/gate/messages.ts';
import { holdLine, holdOf, readHold } from '../ladder/hold.ts';
import { isGranted, pendingNeeds, rungFor, unapproved } from '../ladder/limits.ts';
import type { Step } from '../ladder/state.ts';
import { showOnRung } from '../ladder/steer/wording.ts';
import { mainWork, stepOf, tableNotices } from '../ledger/context.ts';
import type { Change } from '../ledger/ledger.ts';
import { modelFor, nextWritingRung, rungIndex, rungName, rungReached } from '../table/models.ts';
import { type Hook, joined } from './hook.ts';
import { knownSession } from './steer.ts';

const USAGE = [
  '/rungs up: one rung up, until the checks pass',
  '/rungs use RUNG|MODEL: stay there',
  '/rungs use auto: let Rungs choose again',
  '/rungs approve: allow a rung or a limit that waits for you',
].join('\n');

export async function onSessionChange(hook: Hook, event: EventOf<'session-change'>): Promise<Reply> {
  const { session, chose, follows } = event;
  if (hook.table.session !== 'ladder') return {};
  const holds = await hook.ledger.update((change) => {
    const known = () => knownSession(change, session)?.chose?.what;
    if (follows || chose !== (known() ?? 'nothing'))
      change.add({ kind: 'session', ...mainWork(hook, change, session), session, chose, follows });
    return known();
  });
  const line = chose && holds && `Your own choice of ${holds} holds for this session, or until /rungs use auto.`;
  return { chose: holds, line };
}

export async function onOrder(hook: Hook, event: EventOf<'order'>): Promise<Reply> {
  const [verb = '', ...rest] = event.words.trim().split(/\s+/);
  const order = ORDERS.get(verb.toLowerCase());
  try {
    if (!order && !/^(|help|status)$/i.test(verb)) throw new Refusal(`There is no /rungs ${verb}.\n${USAGE}`);
    if (order && !event.byPerson)
      throw new Refusal(
        `Only a person at the prompt can give this order. In a terminal, run \`${hook.rungs} ${order.command}\`.`,
      );
    const text = await hook.ledger.update((change) => {
      const step = () => stepOf(hook, change, mainWork(hook, change, event.session));
      return (order?.give ?? show)({ hook, change, event, step, rest });
    });
    const isSteered = order && hook.table.session === 'ladder';
    return { text, line: isSteered ? 'Your order holds from the next request.' : undefined };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { text: error.message };
  }
}

interface Order {
  hook: Hook;
  change: Change;
  event: EventOf<'order'>;
  /** As it stands now. */
  step(): Step;
  rest: string[];
}

function show({ hook, step: now, event }: Order): string | undefined {
  const step = now();
  const hold = holdOf(step);
  const needs = pendingNeeds(step) ?? unapproved(step);
  return joined(
    step.table.session === 'watch' && 'The main agent runs on your own model, as `session` is watch.',
    needs ? grantFacts(step, needs) : `${evidence(step)} So far: ${spendLine(step)}.`,
    hold && `You hold it on ${hold.model ?? hold.rung}.`,
    ...tableNotices(hook),
    event.byPerson && USAGE,
  );
}

function use({ hook, change, event, step, rest }: Order): string {
  if (rest.length !== 1) throw new Refusal('Name one rung or model, or auto: /rungs use R1');
  const hold = readHold(hook.table, rest.join(''));
  change.add({ kind: 'use', ...mainWork(hook, change, event.session), hold });
  return holdLine(step());
}

function up({ hook, change, event, step }: Order): string {
  const { table, client } = hook;
  const steered = table.session === 'ladder' && event.running;
  const running = steered ? rungIndex(table, rungReached(table, client.name, steered)) : -1;
  const index = nextWritingRung(table, Math.max(running, rungFor(step(), 'write')));
  if (index < 0) throw new Refusal('This is the top: no rung above it writes.');
  const [rung, to] = [
    rungName(table, index),
    showOnRung(table, client.name, modelFor(table, client.name, 'write', index)),
  ];
  if (table.rungs[index]?.needs_grant && !isGranted(step(), rung))
    throw new Refusal(
      `The next rung is ${to}, which needs a grant. To go there all the same, name it: /rungs use ${rung}`,
    );
  change.add({ kind: 'lift', ...mainWork(hook, change, event.session), rung });
  const limit =
    table.mode === 'warn'
      ? ' In warn mode no model is changed.'
      : table.session === 'watch'
        ? ' That holds for sub-agents that write.'
        : '';
  return `The job is on ${to} until its checks pass.${limit}`;
}

function approve({ hook, change, event, step }: Order): string {
  const needs = pendingNeeds(step()) ?? unapproved(step());
  if (!needs) return `Nothing waits for your approval. ${evidence(step())}`;
  const facts = grantFacts(step(), needs);
  change.add({ kind: 'grant', ...mainWork(hook, change, event.session), ...needs, via: 'command' });
  return `${facts}\nGranted for ${plural(hook.table.grant_hours, 'hour')}.`;
}

const ORDERS = new Map([
  ['up', { give: up, command: 'use RUNG' }],
  ['use', { give: use, command: 'use' }],
  ['approve', { give: approve, command: 'approve-top' }],
]);
