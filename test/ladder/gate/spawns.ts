// Shorthand for the gate's tables.

/** From `model/effort`. */
export function choice(text) {
  const [model, effort] = text.split('/');
  return { ...(model && { model }), ...(effort && { effort }) };
}

export const under = (text, more) => ({ implied: choice(text), ...more });
export const [reviewer, planner, reader] = ['review', 'plan', 'read'].map((role) => ({ role }));
export const [above, below] = [{ tags: { above: 'asked for' } }, { tags: { below: 'a typo' } }];

export const summary = ({ action, rule, runs }) =>
  [action, rule, runs && `${runs.model}/${runs.effort}`].filter(Boolean).join(' ');
export const verdict = ({ action, rule, rung }) => `${action} ${rule} ${rung}`;
