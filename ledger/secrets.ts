// What may leave: the one place that masks secrets in text, and builds a child's environment.
import type { Env } from '../base/home.ts';
import type { Context } from './context.ts';

type Where = Pick<Context, 'table' | 'env' | 'place'>;

const isSecretName = ({ table }: Where, name: string) => new RegExp(table.escalate.secret_names, 'i').test(name);

export function maskerOf(where: Where): (text: string) => string {
  const secrets = Object.entries(where.env).flatMap(([name, value = '']) =>
    isSecretName(where, name) && value.length >= 6 ? value : [],
  );
  return (text) =>
    where.table.escalate.secret_values.reduce(
      (masked, source) => masked.replace(new RegExp(source, 'gi'), '[secret]'),
      secrets.reduce((masked, secret) => masked.replaceAll(secret, '[secret]'), text),
    );
}

export const environmentFor = (where: Where): Env =>
  Object.fromEntries(Object.entries(where.env).filter(([name]) => !isSecretName(where, name)));
