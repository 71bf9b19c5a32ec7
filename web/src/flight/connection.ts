// Asking the program that served the page, and noticing when it has gone or holds another log.
import { labels } from '../shared/labels';
import { Cell } from './cell';

const msBetweenTries = 1000;
const statusOfOtherLog = 409;

/** True from a question that got no answer until one gets any. */
export const isUnreachable = new Cell(false);
/** The program was started again with another log or other settings. It stays true. */
export const logHasChanged = new Cell(false);

/** Names the report that the page shows. The program answers only while it holds that one. */
let reportToken: string | undefined;

export async function askProgram(question: string, values: Record<string, string>) {
  const url = new URL(`api/${question}`, location.href);
  const accessToken = new URLSearchParams(location.search).get('token');
  if (accessToken !== null) url.searchParams.set('token', accessToken);
  if (reportToken !== undefined) url.searchParams.set('log', reportToken);
  for (const [name, value] of Object.entries(values)) url.searchParams.set(name, value);

  const answer = await fetch(url, { cache: 'no-store' })
    .then(async (response) => ({ status: response.status, body: (await response.text()).trim() }))
    .catch(() => undefined);
  if (answer?.status === statusOfOtherLog) logHasChanged.set(true);
  if (isUnreachable.value !== !answer) isUnreachable.set(!answer);
  if (!answer) throw new Error(labels.flight.lost);
  if (answer.status !== 200) throw new Error(answer.body);

  const json = JSON.parse(answer.body) as unknown;
  if (question === 'flight') reportToken = (json as { token: string }).token;
  return json;
}

// The answer does not matter: `askProgram` learns from it whether the same report is still there.
const checkProgram = () => void askProgram('entry', { offset: '0' }).catch(() => undefined);

let nextTry: number | undefined;
isUnreachable.listen((isGone) => {
  clearInterval(nextTry);
  if (isGone) nextTry = setInterval(checkProgram, msBetweenTries);
});

// Whoever restarts the program leaves the page to do so.
addEventListener('focus', () => reportToken !== undefined && checkProgram());
