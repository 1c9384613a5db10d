// Every string reaches the page as a text node, so nothing that an agent or a test wrote can become markup.
type Child = Node | string | false | null | undefined;

export function h(name: string, ...children: Child[]): HTMLElement {
  const [tag = 'div', ...classes] = name.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, ...children);
}

export function fill<T extends Element>(element: T, ...children: Child[]): T {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export const part = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;

export const clock = (at: string): string =>
  new Date(at).toLocaleString(undefined, {
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    hour12: false,
  });

/** The reader's choices outlast a reload. A browser may forbid storage, and then they do not. */
export function remembered(key: string, value?: string): string | undefined {
  try {
    if (value !== undefined) localStorage.setItem(`rungs.${key}`, value);
    return localStorage.getItem(`rungs.${key}`) ?? undefined;
  } catch {
    return value;
  }
}
