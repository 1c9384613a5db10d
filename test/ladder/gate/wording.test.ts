// Every case is model-labelled.
import { expect, test } from 'vitest';
import { roleOf } from '../../../ladder/gate/roles.ts';
import { shippedTable } from '../../support/table.ts';

const table = shippedTable();

test.each([
  ['Reviews of a product need a star rating.', 'write'],
  ['<task>Review the change.</task>', 'review'],
  ['Background<br>Review the change.', 'review'],
  ['The sample follows.\n```\nReview the change.', 'write'],
  ['Review`a.ts`closely.', 'review'],
  ['The link "why?" is blue.', 'write'],
  ['src/a.ts Review the change.', 'review'],
])('the prompt %j: %s', (prompt, expected) => expect(roleOf(table, { prompt })).toBe(expected));
