import fc from 'fast-check';
import { story } from './story.ts';

const agent = fc.constantFrom('a', 'b');
const names = fc.constantFrom('A', 'A', 'AB', 'B', 'ABC', '');
const act = (weight, name, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(name), ...args) });
const receipt = (draft) => act(1, 'add', fc.constant(draft));

const action = fc.oneof(
  act(8, 'claim'),
  act(3, 'attempt'),
  act(8, 'red', names),
  act(6, 'block', names),
  act(3, 'edit'),
  act(1, 'editTests'),
  act(1, 'start', agent),
  act(3, 'stop', agent, fc.record({ outcome: fc.constantFrom('done', 'error', 'lost') })),
  act(1, 'green'),
  act(1, 'accept'),
  act(2, 'incomplete', fc.constantFrom('no docs', 'no tests')),
  act(1, 'wait', fc.constantFrom(-1, 1, 13)),
  act(1, 'claim', fc.constant({ task: 'other', named: true })),
  receipt({ kind: 'waive', finding: { id: 'B' }, reason: 'flaky' }),
  receipt({ kind: 'grant', rung: 'R5', limits: ['max_rung_climbs'], via: 'terminal' }),
  receipt({ kind: 'reset', to: 'R1' }),
);

export const actions = fc.array(action, { maxLength: 80, size: 'max' });

/** Replays the actions on a task, up to but without the first after which `isOver` holds. */
export function play(all, isOver = () => false) {
  const s = story();
  s.claim();
  for (const [at, [name, ...args]] of all.entries()) {
    s[name](...args);
    if (isOver(s)) return play(all.slice(0, at));
  }
  return s;
}

/** Any run of events on a task, already replayed. */
export const anyStory = actions.map((all) => play(all));
