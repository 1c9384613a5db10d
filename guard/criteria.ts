// Acceptance criteria, as a person writes them.
import * as z from 'zod/mini';
import { isMap } from '../base/json.ts';
import { choice, section, text } from '../table/lenient.ts';
import { readYaml, type Source } from '../table/yaml.ts';

const criterion = section({
  id: text(),
  text: z._default(text(), ''),
  verify: z.optional(z.nullable(z.string('must be a command').check(z.trim()))),
  priority: z._default(choice(['must', 'should']), 'must'),
});

const criteria = z.array(criterion, 'must be a list of criteria, each starting with "- id:"').check(
  z.minLength(1, 'must hold at least one criterion'),
  z.superRefine((all, context) => {
    const at = all.findIndex(({ id }, index) => all.findIndex((other) => other.id === id) < index);
    if (at >= 0)
      context.addIssue({
        code: 'custom',
        path: [at, 'id'],
        input: all[at]?.id,
        message: 'must differ from every other id',
      });
  }),
);

export type Criterion = z.infer<typeof criterion>;

/** The list may stand alone, or under `criteria:`. */
export function readCriteria(source: Source): Criterion[] {
  const { value, parse } = readYaml(source);
  return isMap(value) && !('id' in value) ? parse(section({ criteria }), value).criteria : parse(criteria, value);
}
