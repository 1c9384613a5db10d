// One request of an agent that is held to a model. If that model does not answer, the agent goes on with another.
import type { Choice } from '../../table/models.ts';
import type { Answer } from '../client.ts';
import type { Chunk, Next, Response, Step, Stream } from './module-api.ts';

export interface Held {
  pin?: Choice;
  /** What its latest request was sent with. */
  acting?: Choice;
  /** The model that the client chose for that request, until it has been answered. */
  awaited?: string;
}

export type Report = (facts: { failed: Choice; next?: Choice; answered?: boolean }) => Promise<Answer | undefined>;

export async function* request(agent: Held, pin: Choice, e: Step, next: Next, report: Report): Stream {
  function send({ model = e.model, effort = e.effort }: Choice): Stream {
    // The client has resolved the alias to the version that it prefers. A model that takes no effort is sent none.
    agent.acting = e.model.includes(model) ? { model: e.model, effort: e.effort && effort } : { model, effort };
    return next({ ...e, ...agent.acting });
  }
  async function* moveTo(other: Choice): Stream {
    const held = agent.acting;
    const response = yield* send(other);
    if (!response.stopReason) agent.acting = held;
    else {
      agent.pin = agent.acting;
      await report({ failed: pin, next: agent.acting, answered: true });
    }
    return response;
  }
  async function* attempt(fellBack: boolean): Stream {
    const chosen = { model: e.model, effort: e.effort };
    const allowed = fellBack && ((await report({ failed: pin, next: chosen })) ?? { runs: chosen }).runs;
    if (allowed) return yield* moveTo(allowed);

    const { response, failure } = yield* untilFailure(send(pin));
    const other = failure && !next.signal.aborted && (await report({ failed: pin }))?.runs;
    if (other) return yield* moveTo(other);
    yield* failure ?? [];
    return response;
  }

  // After a failure the client may name the next model of its fallback chain, or an older version of this one.
  const { awaited = e.model } = agent;
  agent.awaited = e.model;
  const response = yield* attempt(awaited !== e.model && !e.model.includes(pin.model ?? ''));
  if (response.stopReason) agent.awaited = undefined;
  return response;
}

/** Passes a response on. If none comes, the last chunk is the client's failure, and is kept back. */
async function* untilFailure(stream: Stream): AsyncGenerator<Chunk, { response: Response; failure?: Chunk[] }> {
  for (let last: Chunk[] = []; ; ) {
    const { done, value } = await stream.next();
    if (done && !value.stopReason) return { response: value, failure: last };
    yield* last;
    if (done) return { response: value };
    if (value.kind !== 'engine') {
      yield value;
      return { response: yield* stream };
    }
    last = [value];
  }
}
