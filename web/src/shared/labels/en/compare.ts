export const compare = {
  title: 'Compare',
  alone: 'There is no other flight to compare this one with.',
  joined: 'Its two logs were taken for one boot, and joined.',
  howToAdd: {
    viewer:
      'Open a second log beside this one: run “mavloom view first.bin second.bin”, or add it in the web app. Any two flights can be compared, even those of different autopilots.',
    report:
      'A saved report takes no further log. Run “mavloom view first.bin second.bin”, or drop both logs on the web app.',
  },
  letters: ['A', 'B'],
  flight: (letter: string) => `Flight ${letter}`,
  choose: 'Flight to compare with',
  swap: 'Swap',
  swapMeans: 'Make this the flight that the other tabs show',
  outcomes: {
    not_flown: 'Not seen to fly',
    uneventful: 'Stayed in control',
    failsafe: 'Failsafe',
    forced_landing: 'Forced landing',
    log_stops: 'The log stops in the air',
    loss_of_control: 'Loss of control',
    impact: 'Impact',
  },
  zero: {
    takeoff: (time: string) => `0 s is its takeoff, at ${time}.`,
    arming: (time: string) => `No takeoff was seen, so 0 s is its arming, at ${time}.`,
    start: (time: string) =>
      `Neither takeoff nor arming was seen, so 0 s is where its records begin, at ${time}.`,
  },
  onset: (time: string) => `from ${time} on this axis`,

  figures: {
    title: 'Key figures',
    name: 'Figure',
    armed: 'Time armed',
    airborne: 'Time in the air',
    height: 'Greatest height gained',
    speed: 'Top ground speed',
    tilt: 'Greatest tilt',
    error: 'Greatest attitude error',
    vibration: 'Worst vibration',
    voltage: 'Lowest voltage',
    current: 'Highest current',
    satellites: 'Fewest satellites',
    triggered: 'Rules triggered',
    unassessable: 'Rules unassessable',
  },

  charts: 'Charts of both flights',
  overview: 'Overview',
  add: 'Plot a field or expression in both',
  addSignal: 'Plot a signal in both',
  close: (name: string) => `Close ${name}`,
  line: (letter: string, name: string) => `${letter} · ${name}`,
  ofFlight: (letter: string, sentence: string) => `${letter}: ${sentence}`,
  inItsLog: (claim: string, time: string) => `${claim}, at ${time} in its own log`,
  tooMany: (limit: number) => `At most ${limit} charts can be added. Close one first.`,
  otherAutopilot: 'The two autopilots measure vibration in different ways, and on other scales.',

  parameters: {
    title: 'Parameters that differ',
    summary: (differing: string, shared: string) =>
      `${differing} of the ${shared} that both logs hold differ, at the arming or by a change in flight.`,
    same: (shared: string) => `None of the ${shared} that both logs hold differs.`,
    noneShared: 'The two logs have no parameter in common, so none can be compared.',
    otherAutopilot: 'The autopilots differ, so one name may mean two things.',
    notReported: (count: string, has: string, lacks: string) =>
      `${count} of ${has}’s cannot be compared: ${lacks}’s tlog holds only those that were sent while it was recorded.`,
    onlyIn: (count: string, letter: string) => `${count} that only ${letter}’s log holds`,
  },
};
