import fs, { statSync, utimesSync } from 'node:fs';
import os from 'node:os';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { enter } from '../../guard/admission.ts';
import {
  BEAT_MS,
  isGone,
  isServed,
  reconcile,
  serverMark,
  startHeartbeat,
  thisProcess,
} from '../../ledger/liveness.ts';
import { failure, linesOf, project, replace, stopTheClock } from '../support/folders.ts';
import { SUITE } from '../support/story.ts';

const REVIEW = { test: undefined };
const DEAD = 4242;

/** Only `DEAD` has ended. Any other process belongs to someone else. */
function processes() {
  replace(process, 'kill', (pid) => {
    if (pid === process.pid) return true;
    throw failure(pid === DEAD ? 'ESRCH' : 'EPERM');
  });
}

function guarded() {
  stopTheClock();
  const it = project(undefined, { log: '' });
  const log = join(it.world.cwd, 'log');
  const facts = { worktree: it.world.cwd, source: 'guard', tree: 't', identity: 'i', test: SUITE, log };
  const beat = () => utimesSync(log, new Date(), new Date());
  beat();
  let serial = 0;
  /** Returns a mock that is called with the answer, once there is one. */
  async function ask(more, terms = {}) {
    const answered = vi.fn();
    enter(it, `r${++serial}`, { ...facts, ...more }, terms).then(answered, answered);
    await vi.advanceTimersByTimeAsync(0);
    return answered;
  }
  const answer = async (more, terms) => (await ask(more, terms)).mock.lastCall?.[0];
  const end = (start, result, more) =>
    it.add({
      ...start,
      id: `end-${start.id}`,
      kind: 'check',
      run: start.id,
      execution: 'COMPLETED',
      reason: 'NONE',
      result,
      ...more,
    });
  return { ...it, log, facts, beat, ask, answer, end };
}

describe('a run', () => {
  test('starts with a receipt that names its task and its process, and a test reserves nothing', async () => {
    const { answer, ledger, facts } = guarded();
    const start = await answer({}, { budget: 3 });
    expect(start).toEqual({ id: 'r1', kind: 'run', task: 'main', ...facts, owner: thisProcess() });
    expect(linesOf(ledger.file)).toMatchObject([{ id: 'r1', kind: 'run', owner: { pid: process.pid } }]);
  });

  test('belongs to the task that it is given, or else to the claim that it follows', async () => {
    const { answer, add, world } = guarded();
    await add({ kind: 'claim', task: 'claimed', named: true, worktree: world.cwd, branch: 'main' });
    expect(await answer({ identity: 'a' })).toMatchObject({ task: 'claimed' });
    expect(await answer({ identity: 'b' }, { task: 'flag' })).toMatchObject({ task: 'flag', named: true });
    expect(await answer({ identity: 'c' }, { task: 'flag', ref: { task: 'given' } })).toMatchObject({ task: 'given' });
  });

  test("of a review reserves its budget, or else the reviewer's rung's, and past a limit takes a person", async () => {
    const { answer } = guarded();
    expect(await answer({ ...REVIEW, identity: 'a' })).toMatchObject({ rung: 'R1', reserve_usd: 5 });
    expect(await answer({ ...REVIEW, identity: 'b' }, { budget: 2 })).toMatchObject({ reserve_usd: 2 });
    expect(await answer(REVIEW, { budget: 60 })).toMatchObject({
      final: { execution: 'NOT_STARTED', reason: 'BUDGET_EXHAUSTED', needs: { limits: ['max_total_review_usd'] } },
      message: expect.stringMatching(/max_total_review_usd.*`rungs approve-top main`/),
    });
  });

  test('in full needs the gate or a reason', async () => {
    const { answer, ledger } = guarded();
    expect(await answer({ full: true })).toMatchObject({
      final: { id: 'r1', kind: 'check', execution: 'NOT_STARTED', reason: 'GATE_REQUIRED', log: undefined },
      effect: { class: 'NOT_COUNTED' },
      message: expect.stringContaining('--reason TEXT'),
    });
    expect(await answer({ full: true }, { reason: 'release' })).toMatchObject({ kind: 'run', excuse: 'release' });
    expect(linesOf(ledger.file).map(({ kind }) => kind)).toEqual(['check', 'run']);
  });
});

describe('an identical run', () => {
  test.each([
    ['green', {}, 'Add --reuse to take that result.'],
    ['ACCEPT', REVIEW, 'Add --reuse to take that result.'],
    ['red', {}, 'Edit first, or run `rungs claim-fix` if the fix lies outside these files.'],
  ])('after %s is refused, with the earlier result and the next step', async (result, kind, next) => {
    const { answer, end, log } = guarded();
    await end(await answer(kind), result);
    expect(await answer(kind)).toMatchObject({
      final: { execution: 'NOT_STARTED', reason: 'BUDGET_EXHAUSTED', earlier: 'end-r1' },
      message: `An identical run has finished. The result, 0 s ago, was ${result} (receipt end-r1). Its output is in ${log}\n${next} If something else has changed, add --repeat REASON.`,
    });
  });

  test('may be repeated once', async () => {
    const { answer, end } = guarded();
    await end(await answer(), 'green');
    const again = await answer({}, { repeat: 'flaky' });
    expect(again).toMatchObject({ kind: 'run', repeat: true, excuse: 'flaky' });
    await end(again, 'green');
    expect((await answer({}, { repeat: 'flaky' })).message).toContain('repeated as often as the table allows');
  });

  test('is refused for one under way only once that shows a sign of life', async () => {
    const { answer, ask, beat, log } = guarded();
    await answer();
    const answered = await ask();
    await vi.advanceTimersByTimeAsync(2 * BEAT_MS);
    expect(answered).not.toHaveBeenCalled();
    beat();
    await vi.advanceTimersByTimeAsync(BEAT_MS);
    expect(answered.mock.lastCall[0]).toMatchObject({
      final: { reason: 'BUDGET_EXHAUSTED', earlier: 'r1' },
      message: `An identical run is under way. Add --reuse to wait for it, or read ${log}`,
    });
  });

  test('starts once the one under way has fallen silent', async () => {
    const { answer, ask } = guarded();
    await answer();
    const answered = await ask();
    vi.setSystemTime(Date.now() + 6000);
    await vi.advanceTimersByTimeAsync(BEAT_MS);
    expect(answered.mock.lastCall[0]).toMatchObject({ kind: 'run', id: 'r2' });
  });

  test('with --reuse waits for the one under way, and points at its receipt', async () => {
    const { answer, ask, beat, end, log } = guarded();
    const first = await answer();
    const answered = await ask({}, { reuse: 'green' });
    await vi.advanceTimersByTimeAsync(BEAT_MS);
    beat();
    await vi.advanceTimersByTimeAsync(BEAT_MS);
    await end(first, 'green', { exit: 0 });
    await vi.advanceTimersByTimeAsync(BEAT_MS);
    expect(answered.mock.lastCall[0]).toMatchObject({
      final: { execution: 'NOT_STARTED', reason: 'REUSED', earlier: 'end-r1', result: 'green', exit: 0, log },
      message: expect.stringMatching(/^An identical run has finished\..* was green/),
    });
  });
});

describe('reconciling', () => {
  const here = (pid) => ({ owner: { ...thisProcess(), pid } });
  const elsewhere = { owner: { pid: DEAD, space: 'another sandbox' } };

  test.each([
    ['closes a run whose process has ended', here(DEAD), 0, true],
    ['keeps a run whose process lives', here(process.pid), 5000, false],
    ['does not trust a process id from another sandbox', elsewhere, 5000, false],
    ['closes a run that has been silent for over five seconds', elsewhere, 5001, true],
    ['closes a silent run after the clock was set back', elsewhere, -5001, true],
    ['takes the start as the last sign of a run with no log', { ...elsewhere, log: undefined }, 5000, false],
    ['takes the start as the last sign of a run whose log is gone', { ...elsewhere, log: '/no/such/log' }, 5000, false],
    ["leaves a client's own command alone", {}, 60_000, false],
  ])('%s', async (_, more, later, closes) => {
    const { add, ledger, facts } = guarded();
    processes();
    await add({ id: 'r', kind: 'run', task: 'main', ...facts, ...more });
    vi.setSystemTime(Date.now() + later);
    expect((await ledger.update(reconcile)).map(({ id }) => id)).toEqual(closes ? ['r'] : []);
    const final = {
      kind: 'check',
      run: 'r',
      task: 'main',
      test: SUITE,
      execution: 'INTERRUPTED',
      reason: 'PROCESS_GONE',
    };
    expect(linesOf(ledger.file).slice(1)).toMatchObject(closes ? [final] : []);
  });

  test('keeps a run for as long as its heart beats', async () => {
    const { answer, ledger, log } = guarded();
    await answer();
    const stop = startHeartbeat(log);
    vi.advanceTimersByTime(6000);
    expect(await ledger.update(reconcile)).toEqual([]);
    stop();
    vi.advanceTimersByTime(6000);
    expect(Date.now() - statSync(log).mtimeMs).toBe(6000);
    expect(await ledger.update(reconcile)).toHaveLength(1);
  });
});

describe('a process', () => {
  test("that is another user's has not ended", () => {
    processes();
    expect([process.pid, 1, DEAD].map(isGone)).toEqual([false, false, true]);
  });

  test('id holds only on one machine and in one sandbox', () => {
    let [host, namespace] = ['one', 'pid:[1]'];
    replace(os, 'hostname', () => host);
    replace(fs, 'readlinkSync', (path) => path === '/proc/self/ns/pid' && namespace);
    const spaces = [thisProcess().space, thisProcess().space];
    host = 'two';
    spaces.push(thisProcess().space);
    namespace = 'pid:[2]';
    expect(new Set([...spaces, thisProcess().space]).size).toBe(3);
  });

  test('answers for a client only while it lives, and never for a nested one', () => {
    processes();
    const client = { RUNGS_CLIENT_PID: '7' };
    expect([serverMark(client), serverMark({}, 9)]).toEqual([`7:${process.pid}`, `${process.ppid}:9`]);
    const marks = [`7:${process.pid}`, `8:${process.pid}`, `7:${DEAD}`, '7', undefined];
    expect(marks.map((RUNGS_MODULE) => isServed({ ...client, RUNGS_MODULE }))).toEqual([
      true,
      false,
      false,
      false,
      false,
    ]);
  });
});
