export const response = {
  explained: 'How each rate loop answers a sudden demand of 1, as estimated from the flight.',
  loading: 'Fitting the rate loops…',
  span: 'Span',
  spans: { flight: 'Whole flight', range: 'Charts’ range' },

  axes: { roll: 'Roll', pitch: 'Pitch', yaw: 'Yaw' },
  actuators: { rotors: 'hover', surfaces: 'cruise', steering: 'steering', thrusters: 'thrusters' },
  loopName: (axis: string, actuators: string) => `${axis} in ${actuators}`,
  settings: 'Sets of gains',
  during: (from: string, to: string) => `${from} to ${to}`,

  curve: (name: string) => `${name}: the step response, with its 95% band`,
  reading: (time: string, value: string, error: string) => `${time}: ${value} ± ${error}`,

  figures: { rise: 'Rise', peak: 'Peak', overshoot: 'Overshoot', settling: 'Settling' },
  meanings: {
    rise: 'From the step to 90% of the demand',
    peak: 'The highest value, where 1 is the demand',
    overshoot: 'How far the peak passes the demand',
    settling: 'From the step until it stays within 10% of the demand',
  },
  orLonger: (time: string) => `${time} or more`,
  notWithin: (time: string) => `not seen in ${time}`,
  notSeen: 'not seen',
  plusMinus: (error: string) => `± ${error}`,
  at: (time: string) => `at ${time}`,
  within: 'within 10%',

  trust: { good: 'Good trust', fair: 'Fair trust', poor: 'Poor trust' },
  checks: 'What the trust rests on',
  better: 'For a surer curve:',
  gains: 'Gains',

  none: 'No step response',
  obstacles: {
    not_flown: 'Too little flight',
    not_logged: 'Not logged',
    too_slow: 'Logged too slowly',
    gaps: 'Too many gaps',
    no_movement: 'Too little stick',
    unexplained: 'Too disturbed',
  },
  toDo: 'Next time:',

  rates: 'Rates against their targets',
  target: 'Target',
  unit: 'deg/s',
  used: 'Fitted',
};
