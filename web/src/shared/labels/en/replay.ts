export const replay = {
  track: {
    title: 'Track',
    none: 'The log holds no position.',
    picture: (waypoints: number) => `The track from above. Waypoints: ${waypoints}`,
    zoomIn: 'Enlarge the track',
    zoomOut: 'Shrink the track',
    fit: 'Fit',
    north: '↑ N',
    metres: (count: string) => `${count} m`,
    waypoint: (number: number) => `Mission item ${number}`,
    position: (latitude: number, longitude: number) => `Position ${latitude}, ${longitude}`,
    fromStart: (north: number, east: number) =>
      `${Math.abs(north)} m ${north < 0 ? 'south' : 'north'} and ` +
      `${Math.abs(east)} m ${east < 0 ? 'west' : 'east'} of the start`,
  },
};
