// The main job, in each real client: no tags, a plain test command, and assertions on what reached the API.
import { expect, test } from 'vitest';
import { FAILING_TEST, installed, RIGHT, writes, wrong } from '../support/project.ts';
import { claude } from './rig/claude.ts';
import { codexV1 } from './rig/codex.ts';
import { apiError, say, sh, spawn, together } from './rig/script.ts';

const TEST = sh('npm test');
const attempt = (text) => [sh(writes(text)), say('Fixed it, and all tests pass.')];
const verdict = (object) => [say(`I have read it.\n\`\`\`json\n${JSON.stringify(object)}\n\`\`\``)];
const BLOCK = {
  verdict: 'BLOCK',
  findings: [{ id: 'ignores-arguments', file: 'sum.js', summary: 'sum returns a constant' }],
};

export function ladderTests(client, options = {}) {
  const { R0, R1, R2 } = client.rungs;
  const climb = {
    main: [spawn('w1'), TEST, spawn('w2'), TEST, spawn('w3'), TEST, spawn('w4')],
    w1: attempt(wrong(1)),
    w2: attempt(wrong(2)),
    w3: attempt(RIGHT),
    w4: [],
  };

  test('two attempts on R0, a briefed third on R1, and R0 again after a pass', async () => {
    const world = await installed(client);
    const api = await client.run(world, climb, options);

    expect(['w1', 'w2', 'w3', 'w4'].map(api.ranOn)).toEqual([R0, R0, R1, R0]);
    const briefing = api.of('w3')[0].text.split('Rungs briefing').at(-1);
    // Inside Codex's sandbox `node --test` loses its children's output, and can name only the file.
    expect(briefing).toContain(client.name === 'claude' ? FAILING_TEST : 'test/sum.test.js');
    expect(briefing).toMatch(/\(verified\)[\s\S]*unverified\):\n> .*all tests pass/);
    expect(api.heardBy('w1')).not.toContain('Rungs briefing');
    expect(api.heardBy('w4')).not.toContain('Rungs briefing');
    expect(api.heardBy('main')).toMatch(/Task main is on R0[\s\S]*climbed from R0 to R1[\s\S]*came down from R1 to R0/);
    expect(await world.status()).toMatchObject({ rung: 'R0', climbs: 0, mismatches: 0 });
  });

  test("a reviewer's BLOCK does what a red test does", async () => {
    const world = await installed(client);
    const review = (name) => spawn(name, client.reviewer);
    const main = [spawn('w1'), review('r1'), spawn('w2'), review('r2'), spawn('w3'), review('r3'), spawn('w4')];
    const api = await client.run(
      world,
      { ...climb, main, r1: verdict(BLOCK), r2: verdict(BLOCK), r3: verdict({ verdict: 'ACCEPT' }) },
      options,
    );

    expect(['w1', 'r1', 'w2', 'r2', 'w3', 'r3', 'w4'].map(api.ranOn)).toEqual([R0, R1, R0, R1, R1, R2, R0]);
    expect(api.heardBy('r1')).toContain('End your final message with one JSON object');
    expect(api.heardBy('r2')).toMatch(/Open findings[^\n]*\n- ignores-arguments/);
    expect(api.heardBy('w3')).toMatch(/Rungs briefing[\s\S]*sum returns a constant/);
    expect(api.heardBy('main')).toContain('climbed from R0 to R1');
  });

  test('nothing climbs on a red run that its writer then mends, an added failing test, or one red run after four parallel writers', async () => {
    const world = await installed(client);
    const parallel = ['p1', 'p2', 'p3', 'p4'];
    const addTest = (name) => [sh(`cp test/sum.test.js test/${name}.test.js`), TEST];
    // Each parallel writer waits for all four to be at work, so that they really overlap.
    let arrived = 0;
    const meet = (name) => async () => {
      arrived++;
      await expect.poll(() => arrived, { timeout: 30_000 }).toBe(4);
      return sh(writes(wrong(0), name === 'p1' ? 'sum.js' : `${name}.js`));
    };
    const api = await client.run(
      world,
      {
        main: [
          ...[spawn('t1'), TEST, spawn('t2'), TEST],
          ...[
            spawn('busy'),
            spawn('busier'),
            together(...parallel.map((name) => ({ name }))),
            TEST,
            TEST,
            spawn('last'),
          ],
        ],
        t1: addTest('one'),
        t2: addTest('two'),
        busy: [sh(writes(wrong(1))), TEST, TEST, sh(writes(RIGHT)), TEST],
        busier: [sh(writes(wrong(2))), TEST, sh(writes(`// Mended\n${RIGHT}`)), TEST],
        ...Object.fromEntries(parallel.map((name) => [name, [meet(name)]])),
        last: [],
      },
      options,
    );

    for (const name of ['t1', 't2', 'busy', 'busier', ...parallel, 'last']) expect(api.ranOn(name), name).toBe(R0);
    const receipts = await world.receipts();
    expect(receipts.filter(({ result }) => result === 'red')).toHaveLength(9);
    expect(receipts.filter(({ claim }) => claim)).toHaveLength(3);
    expect(await world.status()).toMatchObject({ rung: 'R0', failures_at_rung: 1, climbs: 0 });
  });

  test('in warn mode the API sees no change, and the ladder still moves', async () => {
    const world = await installed(client, { mode: 'warn' });
    const api = await client.run(world, climb, options);

    for (const name of ['w1', 'w2', 'w3', 'w4']) expect(api.ranOn(name), name).toBe(client.parent);
    expect(api.requests.map(({ text }) => text).join()).not.toContain('Rungs');
    const spawns = (await world.receipts()).filter(({ kind }) => kind === 'spawn');
    // The writers ran on the parent's model, so the job goes to the rung above that one.
    expect(spawns.map(({ rung }) => rung)).toEqual(['R0', 'R0', client === codexV1 ? 'R1' : 'R3', 'R0']);
  });

  test("a writer's own last run counts, and one that dies of an API error neither claims nor holds up the next", async () => {
    const world = await installed(client);
    const api = await client.run(
      world,
      {
        main: [spawn('dies'), TEST, spawn('w1'), spawn('w2'), spawn('w3')],
        // An error that is not about the model. The client and the module both try again, and meet it too.
        dies: [sh(writes(wrong(9))), ...Array(20).fill(apiError(400))],
        w1: [sh(writes(wrong(1))), TEST],
        w2: [sh(writes(wrong(2))), sh('npm test 2>&1 | tail -40')],
        w3: [],
      },
      options,
    );

    expect(api.ranOn('dies')).toContain(R0);
    // The module takes a stuck writer up in mid-turn.
    expect(['w1', 'w2', 'w3'].map(api.ranOn)).toEqual([R0, client === claude ? `${R0} and ${R1}` : R0, R1]);
    expect(api.heardBy('main')).toContain('climbed from R0 to R1');
  });
}
