import { orElse } from '../../base/errors.ts';
import { type History, workOf } from '../history.ts';
import { threadsIn } from './thread.ts';
import { located } from './transcript.ts';

export const work: History['work'] = (transcript, agent) => {
  const file = threadsIn(
    orElse(() => located(transcript), transcript),
    agent,
    () => {},
  );
  return file && workOf(file.own);
};
