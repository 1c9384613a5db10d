import { amount, count, list, pattern, section, text } from './lenient.ts';

export const escalateSettings = {
  escalate_cmd: list(text()),
  escalate: section({
    timeout_seconds: amount(0.1),
    max_kib: amount(1),
    max_text: count(1),
    secret_names: pattern(),
    secret_values: list(pattern()),
  }),
};
