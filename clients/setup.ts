// The registry's other half: what only the installer, the doctor and `--history` need, kept out of the hooks' bundles.

import type { ClientName } from '../table/names.ts';
import { claudeDoctor } from './claude/doctor.ts';
import { history as claudeHistory } from './claude/history.ts';
import { claudeSettings } from './claude/settings.ts';
import { codexDoctor } from './codex/doctor.ts';
import { history as codexHistory } from './codex/history.ts';
import { codexSettings } from './codex/settings.ts';
import type { ClientDoctor } from './doctor.ts';
import type { History } from './history.ts';
import type { ClientSettings } from './settings.ts';

export const SETTINGS: Record<ClientName, ClientSettings> = { claude: claudeSettings, codex: codexSettings };

export const DOCTORS: Record<ClientName, ClientDoctor> = { claude: claudeDoctor, codex: codexDoctor };

export const HISTORIES: Record<ClientName, History> = { claude: claudeHistory, codex: codexHistory };
