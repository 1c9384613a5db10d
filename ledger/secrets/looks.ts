// What a value looks like: made by a machine, or something that everybody types.

/** Words and names change between letters, capitals and digits far less often than a generated value does. */
export function isRandom(value: string): boolean {
  const parts = value.slice(0, 200).match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  const { length } = parts.join('');
  return length >= (/\d/.test(value) ? 10 : 24) && length / parts.length < 3.4;
}

export const isPlaceholder = (value: string): boolean =>
  /^(<.*>|\[.*\]|\{.*\}|%.*%|\$\{.*|\$\(.*|\$[A-Z_][A-Z\d_]*|\$[a-z_]+)$/.test(value) ||
  /x{5}|\*{3}|0{12}|example|placeholder|redacted|(change|replace)[-_ ]?(me|this)|\byour[-_ ]|[-_ ]here$/i.test(value);

const WORDS =
  'true false null none nil undefined yes no on off enabled disabled required optional default empty unset string ' +
  'localhost local dev development test testing tests staging prod production debug demo dummy fake mock sample ci ' +
  'postgres postgresql mysql mariadb mongo mongodb redis rabbitmq minio minioadmin elastic docker keycloak database db ' +
  'admin administrator root user username guest app my super top very not so a the is some new old wrong bad invalid valid ' +
  'password passwd pass pwd secret supersecret mysecret mypassword mysecretpassword token key apikey api access private ' +
  'auth oauth bearer basic jwt session cookie credentials github google foo bar baz foobar abc todo insecure keyboard cat';

/** A default, a setting, a path or a stand-in. Masking it would blank ordinary words everywhere. */
export function isCommonplace(value: string): boolean {
  if (value.length < 6 || isPlaceholder(value) || isPath(value) || /^\d{1,7}[a-z]{0,2}$/.test(value)) return true;
  const words = value.replace(/([a-z])([A-Z])/g, '$1 $2').match(/\p{L}+|\d+/gu) ?? [];
  return words.every((word) => ` ${WORDS} `.includes(` ${word.toLowerCase()} `) || '01234567890'.includes(word));
}

/** One base64 value in 64 begins with a slash too. */
const isPath = (value: string) =>
  /^(~|\.\.?|[A-Za-z]:)[\\/]|^[\w./-]+\.(json|pem|key|crt|p12|txt|ya?ml|sock)$/.test(value) ||
  (/^\/[\w.@ /-]+$/.test(value) && (/^\/[a-z]{3,}\/|\./.test(value) || !isRandom(value)));
