// What a pull request says. Text from a model, a test or a file name stays text: it mentions and closes nothing.
import { userHome } from '../../base/home.ts';
import { dollars } from '../../base/money.ts';
import { clip, plural } from '../../base/text.ts';
import type { Context } from '../../ledger/context.ts';
import type { Change } from '../change/change.ts';
import { verbOf } from '../change/show.ts';
import type { Report } from '../report.ts';
import type { Issue } from './issue.ts';

const MAX_FILES = 100;

const block = (lines: string[]) => `\`\`\`text\n${lines.join('\n').replaceAll('```', "'''")}\n\`\`\``;

export function bodyOf(
  { place, env }: Context,
  { why, rounds, cost_usd, unknown_costs }: Report,
  { change, issue, said }: { change: Change; issue?: Issue; said?: string },
): string {
  const files = change.files.map((file) => `${verbOf(file).padEnd(7)}  ${file.name}`);
  const { criteria = [], reviews = [] } = rounds.at(-1) ?? {};
  const writer = rounds.findLast((round) => round.writer)?.writer;
  const checks = [
    ...criteria.map(
      ({ status, id, text, verify, reason }) =>
        `${status}  ${text || id}${verify ? ` (${verify})${status === 'PASSED' ? '' : `: ${reason}`}` : ''}`,
    ),
    ...reviews.slice(-1).map(({ verdict, client, model }) => `${verdict}  Review by ${client} (${model})`),
  ];
  return [
    issue && `Closes ${issue.mention}`,
    '## What changed',
    said && `The writer's own account, which nobody has checked:\n\n${block([clip(said.trim(), 4000)])}`,
    block([
      ...files.slice(0, MAX_FILES),
      ...(files.length > MAX_FILES ? [`and ${files.length - MAX_FILES} more`] : []),
    ]),
    '## How it was checked',
    checks.length > 0 && block(checks),
    `PASSED: ${why}`,
    `Made by Rungs in ${plural(rounds.length, 'round')}${writer ? `, the last with ${writer.model}` : ''}, for ${unknown_costs ? 'at least ' : ''}${dollars(cost_usd)}.`,
  ]
    .filter(Boolean)
    .join('\n\n')
    .replaceAll(`${place.worktree}/`, '')
    .replaceAll(place.worktree, '.')
    .replaceAll(`${userHome(env)}/`, '~/');
}
