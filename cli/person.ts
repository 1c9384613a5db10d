import { createInterface } from 'node:readline';
import { Refusal } from '../base/errors.ts';
import { markerIn } from '../clients/index.ts';

/** An agent can get a terminal, and a person can run a command inside a client, so both signs are needed. */
export function requirePerson(command: string): void {
  const marker = markerIn(process.env);
  const cause = marker ? `it was started from a coding client (${marker} is set)` : 'there is no terminal here';
  if (!marker && process.stdin.isTTY && process.stdout.isTTY) return;
  throw new Refusal(
    `\`${command}\` is a person's decision, and ${cause}. Ask the person to run it in a terminal of their own.`,
  );
}

/** Anything but a yes is a no, the end of input included. */
export function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.once('close', () => resolve(false));
    terminal.question(`${question} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      terminal.close();
    });
  });
}
