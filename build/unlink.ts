// For `npm install -g git+URL`, npm prepares its temporary clone with a second, also global, install. That one puts a
// link to the clone where the package is about to be unpacked, and the clone is then deleted. Put the folder back.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../package.json' with { type: 'json' };

const { _PACOTE_NO_PREPARE_: preparingClone, npm_config_global_prefix: prefix } = process.env;

if (preparingClone && prefix) {
  const target = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', manifest.name);
  if (existsSync(target) && lstatSync(target).isSymbolicLink() && realpathSync(target) === realpathSync('.')) {
    unlinkSync(target);
    mkdirSync(target);
  }
}
