// When a person has chosen the model or the effort in the client. No one event says so: the client announces no switch to
// the model that it takes to be running, and in mid-turn it prints no line either.
import type { CommandRun, Fields, Step } from './module-api.ts';

export type Chosen = 'model' | 'effort';

/** The latest slash command, until it has had its effect. */
let latest: { command: string; value: string; byPerson: boolean } | undefined;
/** What the front matter of a skill that a person has typed sets, for one turn. */
let skill: { sets: Chosen; turn?: string } | undefined;
/** What holds for the session, by the ledger of the repository at `folder`. */
let holding: Chosen | undefined;
let folder: string | undefined;
/** A choice that Rungs has failed to record. */
let owed: Chosen | 'nothing' | undefined;

export function typed({ command, args, origin }: CommandRun): void {
  const value = args.trim().toLowerCase().replace('[1m]', '');
  latest = { command, value, byPerson: /^(composer|bridge|sdk)$/.test(origin.kind) };
}

export function expanded(frontmatter: Fields, name: unknown): void {
  const { model = 'inherit', effort, context } = frontmatter;
  const sets = model !== 'inherit' ? 'model' : effort ? 'effort' : undefined;
  if (sets && context !== 'fork' && latest?.byPerson && latest.command === name) skill = { sets };
}

export function printed(message: unknown): Chosen | undefined {
  const said = /<local-command-stdout>(?:Set (model|effort) )?/.exec(JSON.stringify(message));
  const byPerson = latest?.byPerson;
  if (said) latest = undefined;
  return byPerson ? (said?.[1] as Chosen | undefined) : undefined;
}

export const switched = ({ source }: Fields): Chosen | undefined =>
  latest?.byPerson !== false && /^(command|picker|sdk)$/.test(String(source)) ? 'model' : undefined;

/** What is still to be recorded before this request, and what a skill sets for it. */
export function chosenFor(e: Step, cwd: string): { chose?: Chosen | 'nothing'; skill?: Chosen } {
  const { command, value, byPerson } = latest ?? {};
  const tookEffect =
    value && (command === 'model' ? e.model.includes(value) : command === 'effort' && e.effort === value);
  // Each repository has a ledger of its own, and the choice goes along with the session.
  const carried = folder !== undefined && folder !== cwd ? (holding ?? 'nothing') : undefined;
  const chose = byPerson && tookEffect ? (command as Chosen) : (owed ?? carried);
  [latest, owed, folder] = [undefined, undefined, cwd];
  if (skill) skill.turn ??= e.turnId;
  return { chose, skill: skill?.turn === e.turnId ? skill.sets : undefined };
}

export function heard(chose: Chosen | undefined): void {
  holding = chose;
}

export function owe(chose: Chosen | 'nothing'): void {
  owed = chose;
}
