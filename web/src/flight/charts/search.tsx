// The box in which a field, a signal or an expression is found or typed.
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { fixed } from '../../shared/format';
import { labels } from '../../shared/labels';
import { Cell, useCell } from '../cell';
import { matcher } from '../search';
import { hasWholeLog, printable } from '../source';
import { type FlightView, useView } from '../view';
import { allChoices, type Choice, familyLines } from './catalogue';
import type { Line } from './layout';
import { traceOf } from './traces';

const text = labels.flight.charts;
const maxChoices = 60;
// The name that is being typed at the end of an expression.
const lastName = /[\w.[\]@]*$/;
const hasArithmetic = /[-+*/^(),<>−×]/;

/** It is set to put the keyboard's focus in the search box of the Charts tab. */
export const wantsSearch = new Cell(false);

const named = (choices: Choice[], typed: string) =>
  choices.find(({ expression }) => expression === typed) ??
  choices.find(({ expression }) => expression.toLowerCase() === typed.toLowerCase());

/** The choices that hold the typed words: first those where they are whole, then where they begin one. */
function ranked(choices: Choice[], typed: string): Choice[] {
  const wordsOf = (words: string) =>
    words
      .toLowerCase()
      .split(/[^a-z\d]+/)
      .filter(Boolean);
  const [matches, wanted] = [matcher(typed), wordsOf(typed)];
  const rankOf = ({ expression }: Choice) => {
    const words = wordsOf(expression);
    if (wanted.every((each) => words.includes(each))) return 0;
    return wanted.every((each) => words.some((word) => word.startsWith(each))) ? 1 : 2;
  };
  return choices
    .filter(({ expression }) => matches(expression))
    .map((choice) => ({ choice, rank: rankOf(choice) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ choice }) => choice);
}

/** What Enter plots: a family of signals, a name, the best match, or else an expression. */
function linesFor(view: FlightView, choices: Choice[], typed: string): Line[] {
  const exact = named(choices, typed);
  const family = exact ? [] : familyLines(view, typed.toLowerCase());
  if (family.length > 0) return family;
  const found = exact ?? ranked(choices, typed)[0];
  return [{ expression: found?.expression ?? typed }];
}

interface LineSearchProps {
  label: string;
  onChoose: (lines: Line[]) => void;
  /** The box takes the focus at once, and this is called when the user has done with it. */
  onClose?: () => void;
}

export function LineSearch({ label, onChoose, onClose }: LineSearchProps) {
  const view = useView();
  const box = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState('');
  const [isOpen, setOpen] = useState(false);
  const [error, setError] = useState<string>();
  const choices = useMemo(() => allChoices(view), [view]);
  const isWanted = useCell(wantsSearch);
  useLayoutEffect(() => {
    if (isWanted || onClose) box.current?.focus();
    if (isWanted) wantsSearch.set(false);
  }, [isWanted]);

  const change = (next: string) => {
    setTyped(next);
    setError(undefined);
  };
  const close = () => {
    change('');
    setOpen(false);
    box.current?.blur();
    onClose?.();
  };
  const choose = (lines: Line[]) => {
    close();
    onChoose(lines);
  };
  // An expression is tried first, so that a wrong one stays in the box to be mended.
  const submit = (entered: string) => {
    const lines = linesFor(view, choices, entered);
    if (named(choices, lines[0]!.expression)) return choose(lines);
    traceOf(view, lines[0]!)
      .load(view.extent, 1)
      .then(
        () => choose(lines),
        ({ message }: Error) => setError(printable(message)),
      );
  };
  const onKeyDown = ({ key }: KeyboardEvent) => {
    const entered = box.current!.value.trim();
    if (key === 'Enter' && entered) submit(entered);
    if (key === 'Escape') close();
  };

  const isExpression = hasWholeLog && hasArithmetic.test(typed);
  const found = isOpen ? ranked(choices, isExpression ? typed.match(lastName)![0] : typed) : [];
  const take = ({ expression }: Choice) => {
    if (!isExpression) return choose([{ expression }]);
    change(typed.replace(lastName, () => expression));
    box.current?.focus();
  };
  return (
    <div class="line-search">
      <input
        type="search"
        ref={box}
        placeholder={label}
        aria-label={label}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        value={typed}
        onFocus={() => setOpen(true)}
        onInput={({ currentTarget }) => change(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {isOpen && (
        <div class="chooser">
          {error && (
            <p class="line-error" role="alert">
              {error}
            </p>
          )}
          <div class="chips">
            {found.slice(0, maxChoices).map((choice) => (
              <button key={choice.expression} class="chip" onClick={() => take(choice)}>
                {printable(choice.expression)}
              </button>
            ))}
          </div>
          <p class="muted small">
            {found.length === 0 && !isExpression && text.noMatch}
            {found.length > maxChoices && labels.flight.more(fixed(found.length - maxChoices))}{' '}
            {hasWholeLog && text.expressionHint}{' '}
            <button class="link-like" onClick={close}>
              {labels.close}
            </button>
          </p>
        </div>
      )}
    </div>
  );
}
