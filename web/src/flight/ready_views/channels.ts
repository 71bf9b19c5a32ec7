// Finds the numbered outputs and inputs that a log has.
import type { Stream } from '../api';
import { instanceOf, type Logged, streamsOf } from './resolve';

/** `numbered` matches the names of a message's channels, and captures the number. */
export interface ChannelSource {
  messages: string[];
  numbered: RegExp;
  /** What the first channel's name counts as. */
  first: number;
}

export interface Channel {
  /** These count from 1. */
  number: number;
  bank: number;
  stream: Stream;
  field: Stream['fields'][number];
}

export const channelSource = (messages: string, numbered: RegExp, first = 1): ChannelSource => ({
  messages: messages.split(' '),
  numbered,
  first,
});

export const varies = ({ field }: Channel) => field.constant === undefined;

function channelsIn(log: Logged, { messages, numbered, first }: ChannelSource): Channel[] {
  return messages
    .flatMap((message) => streamsOf(log, message))
    .flatMap((stream) =>
      stream.fields.flatMap((field) => {
        const digits = numbered.exec(field.name)?.[1];
        const bank = instanceOf(stream) + 1;
        return digits ? [{ number: Number(digits) - first + 1, bank, stream, field }] : [];
      }),
    );
}

/** The channels of the first source that has any, by preference in the session's own log. */
export function channelsOf(log: Logged, ...sources: ChannelSource[]): Channel[] {
  const choices = sources.map((source) => channelsIn(log, source)).filter((all) => all.length > 0);
  return choices.find(([first]) => first!.stream.file === log.session.file) ?? choices[0] ?? [];
}
