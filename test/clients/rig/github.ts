// A crew with the real gh against a loopback mock, and a local bare repository as its remote.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { crew } from './crew.ts';
import { serve } from './script.ts';

export const TOKEN = ['made', 'up', 'github', '5f2a9c71d0'].join('-');
const SITE = 'http://github.localhost/org/project';

/** `issues` are by number. While `github.down` is set, no pull request can be opened. */
export async function withGitHub(options, issues = {}) {
  const made = await crew(options);
  const { world } = made;
  const created = [];
  const github = { down: false };
  // gh speaks plain HTTP to github.localhost, and is sent here as to a proxy.
  const proxy = await serve(world, ({ body: { query = '', variables = {} } }, res) => {
    const answer = (data) => res.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ data }));
    if (query.includes('createPullRequest')) {
      if (github.down) return res.writeHead(502).end();
      const url = `${SITE}/pull/${7 + created.push(variables.input)}`;
      return answer({ createPullRequest: { pullRequest: { id: 'P1', url } } });
    }
    if (query.includes('IssueByNumber')) {
      const { number } = variables;
      const issue = issues[number] && {
        __typename: 'Issue',
        number,
        url: `${SITE}/issues/${number}`,
        body: '',
        ...issues[number],
      };
      return answer({ repository: { hasIssuesEnabled: true, issue: issue ?? null } });
    }
    if (query.includes('pullRequests(')) return answer({ repository: { pullRequests: { nodes: [] } } });
    const about = { id: 'R1', name: 'project', owner: { login: 'org' }, hasIssuesEnabled: true };
    return answer({ repository: { ...about, viewerPermission: 'WRITE', defaultBranchRef: { name: 'main' } } });
  });
  const remote = join(world.root, 'remote.git');
  world.git('init', '-q', '--bare', remote);
  world.git('remote', 'add', 'origin', `${SITE}.git`);
  world.git('remote', 'set-url', '--push', 'origin', remote);
  world.git('push', '-q', 'origin', 'main');
  const env = {
    ...made.env,
    GH_HOST: 'github.localhost',
    GH_TOKEN: TOKEN,
    GH_NO_UPDATE_NOTIFIER: '1',
    HTTP_PROXY: proxy,
    NO_PROXY: '127.0.0.1',
  };
  const pushed = (...args) => world.git('--git-dir', remote, ...args);
  return {
    ...made,
    env,
    created,
    github,
    solve: (...args) => world.rungs(['solve', ...args], { env }),
    pushed,
    /** The files that the latest pull request changes. */
    delivered: () => pushed('diff', '--name-only', 'main', created.at(-1).headRefName).split('\n'),
    pushedObjects: () => objectsIn(world, remote),
  };
}

/** The content of every object in a repository, reachable or not. */
export const objectsIn = ({ env, cwd }, gitDir) =>
  spawnSync('git', ['--git-dir', gitDir, 'cat-file', '--batch-all-objects', '--batch'], {
    cwd,
    env,
    encoding: 'latin1',
  }).stdout;
