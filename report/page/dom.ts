// Every string reaches the page as a text node, so nothing that an agent or a test wrote can become markup.
export type Child = Node | string | false | null | undefined;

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

export const part = (id: string) => document.getElementById(id) as HTMLElement;

export const link = (href: string, ...children: Child[]) => Object.assign(h('a', ...children), { href, id: href });

const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export const clock = (at: string): HTMLElement => h('time', CLOCK.format(new Date(at)));

export const section = (title: string, ...children: Child[]): Child =>
  children.some(Boolean) && h('section', h('h2', title), ...children);
