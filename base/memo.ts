/** Remembers each answer for as long as its `owner` lives. A replay asks the same few questions very many times. */
export function memoized<O extends object, T>(answer: (owner: O, key: string) => T): (owner: O, key: string) => T {
  const known = new WeakMap<O, Map<string, T>>();
  return (owner, key) => {
    const answers = known.get(owner) ?? new Map<string, T>();
    if (!answers.has(key)) known.set(owner, answers.set(key, answer(owner, key)));
    return answers.get(key) as T;
  };
}
